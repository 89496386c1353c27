"""Training and export. The only part of Glyphline that imports PyTorch."""
