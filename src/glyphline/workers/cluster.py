"""Workers on a Ray cluster."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ray
from ray.exceptions import RayError

from glyphline.core.errors import GlyphlineError
from glyphline.workers.pool import WorkerDied
from glyphline.workers.steps import Steps


class GlyphlineWorker:
    """Ray names its processes after this class."""

    def __init__(self, new_steps: Callable[[], Steps]) -> None:
        self._steps = new_steps()

    def run(self, step: str, arguments: tuple[Any, ...]) -> Any:
        return self._steps.run(step, arguments)


_Actor: Any = ray.remote(num_cpus=1)(GlyphlineWorker)


@contextmanager
def connected(address: str) -> Iterator[int]:
    """Yields the number of CPUs that the cluster has."""
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError, RayError) as error:
        raise GlyphlineError(f"{address}: cannot join this Ray cluster: {_one_line(error)}") from error
    try:
        yield int(ray.cluster_resources().get("CPU", 0))
    finally:
        ray.shutdown()


class RayWorker:
    """An actor. Ray ends it when the batch's own process ends, however that ends."""

    def __init__(self, new_steps: Callable[[], Steps]) -> None:
        self._actor = _Actor.remote(new_steps)

    async def run(self, step: str, arguments: tuple[Any, ...]) -> Any:
        try:
            return await self._actor.run.remote(step, arguments)
        except RayError as error:
            raise WorkerDied(_one_line(error)) from error

    def kill(self) -> None:
        ray.kill(self._actor)


def _one_line(error: Exception) -> str:
    """Ray's messages end with the cause."""
    return str(error).strip().rpartition("\n")[2].strip()
