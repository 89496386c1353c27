"""Where the networks run."""

from enum import StrEnum

from glyphline.core.errors import ModelError


class Device(StrEnum):
    cpu = "cpu"
    openvino = "openvino"
    cuda = "cuda"
    tensorrt = "tensorrt"

    @classmethod
    def named(cls, name: str) -> "Device":
        if name not in list(cls):
            raise ModelError(f"device {name!r} is not one of {', '.join(cls)}")
        return cls(name)

    @property
    def is_gpu(self) -> bool:
        return self in (Device.cuda, Device.tensorrt)
