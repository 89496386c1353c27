"""Takes the Han characters out of a recogniser's run. Nothing is trained, so Latin text reads the same.

Usage: cut-latin.py RUN NEW_RUN
"""

import shutil
import sys
from pathlib import Path

from glyphline.core.alphabets import is_han
from glyphline.training.loop import SAMPLES_NAME
from glyphline.training.networks.recognizer import Recognizer
from glyphline.training.weights import Trained, load_network, save_weights

source, destination = map(Path, sys.argv[1:])
whole = load_network(source, "recognizer")
arguments = whole.facts["arguments"] | {"keeps_gate": True}
arguments["alphabet"] = "".join(char for char in arguments["alphabet"] if not is_han(char))
network = Recognizer(**arguments)
network.inherit(whole.network)
destination.mkdir()
save_weights(destination / "recognizer.safetensors", Trained(network, whole.facts | {"arguments": arguments}))
shutil.copyfile(source / SAMPLES_NAME, destination / SAMPLES_NAME)
