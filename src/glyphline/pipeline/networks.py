"""A model's networks, loaded for the stages. Tests put fakes in their place."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from glyphline.core.errors import ModelError
from glyphline.models.devices import Device
from glyphline.models.manifest import LAYOUT_TASKS, ClassifierSpec, Model
from glyphline.models.runtime import Network, Runner, load_network, scores_name
from glyphline.models.store import EMBEDDED, find_model, layout_file
from glyphline.pipeline.detect.detector import Detector
from glyphline.pipeline.layout.stage import LayoutNetworks
from glyphline.pipeline.prepare import direction_input
from glyphline.pipeline.recognize.recognizer import HandOver, Recognizer
from glyphline.pipeline.scripts.handover import with_foreign_handed_over

T = TypeVar("T")
Loader = Callable[[Path, Device, int], Runner]  # With a number of threads.


@dataclass(frozen=True)
class Classifier:
    spec: ClassifierSpec
    network: Runner

    def upside_down(self, crops: list[np.ndarray]) -> np.ndarray:
        """Each line's probability of being so."""
        return self.network.run(np.stack([direction_input(crop, self.spec) for crop in crops]))[0][:, 1]


@dataclass(frozen=True)
class Networks:
    detector: Detector
    classifier: Classifier | None
    recognizer: Recognizer
    layout: LayoutNetworks
    other_scripts: Callable[[], Recognizer] | None = None  # Loaded when a line first needs it.
    is_for_search: bool = False  # What the caller knows of the text then replaces the common words.


def load_networks(model: Model, device: Device = Device.cpu, load: Loader = load_network) -> Networks:
    detector, spec = _load_detector(model, device, load), model.manifest.classifier
    classifier = Classifier(spec, load(model.folder / spec.file, device, 1)) if spec else None
    second = hand_over = None
    if model.manifest.other_scripts:
        second = _once(lambda: load_recognizer(find_model(EMBEDDED["scripts"]), device, load))
        hand_over = partial(with_foreign_handed_over, second)
    recognizer = load_recognizer(model, device, load, hand_over)
    return Networks(detector, classifier, recognizer, load_layout(model), second)


def load_layout(model: Model) -> LayoutNetworks:
    """On the CPU whatever the device: they take less time than a trip to another."""
    return LayoutNetworks(*(cache(partial(Network, layout_file(model, task))) for task in LAYOUT_TASKS))


def load_recognizer(
    model: Model, device: Device = Device.cpu, load: Loader = load_network, hand_over: HandOver | None = None
) -> Recognizer:
    spec, larger = model.manifest.recognizer, model.manifest.larger_recognizer

    def network(file: str) -> Runner:
        path, wanted = model.folder / file, len(spec.alphabet) + 1
        loaded = load(path, device, 1)
        classes = loaded.outputs[scores_name(loaded)][-1]
        if isinstance(classes, int) and classes != wanted:
            raise ModelError(f"{path} has {classes} classes, but its alphabet makes {wanted}")
        return loaded

    load_larger = _once(partial(network, larger)) if larger else None
    return Recognizer(spec, network(spec.file), device, hand_over=hand_over, load_larger=load_larger)


def _once(load: Callable[[], T]) -> Callable[[], T]:
    """All the threads of a page may need it at the same moment."""
    lock, loaded = threading.Lock(), cache(load)

    def locked() -> T:
        with lock:
            return loaded()

    return locked


def _load_detector(model: Model, device: Device, load: Loader) -> Detector:
    path = model.folder / model.manifest.detector.file
    single = load(path, device, 1)

    @cache
    def threaded(threads: int, process: int) -> Runner:
        return load(path, device, threads)  # For each process, as a session's threads do not survive a fork.

    def network(threads: int) -> Runner:
        return threaded(threads, os.getpid()) if threads > 1 and not device.is_gpu else single

    return Detector(model.manifest.detector, network)
