from glyphline.cli.main import main

main()
