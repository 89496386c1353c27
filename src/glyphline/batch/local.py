"""Workers on this machine."""

from functools import partial

from glyphline.batch.job import Job
from glyphline.batch.steps import Steps
from glyphline.workers.process import ProcessWorker


class LocalWorker(ProcessWorker):
    def __init__(self, job: Job) -> None:
        super().__init__(partial(Steps, job))
