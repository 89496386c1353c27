"""The official PP-OCR repositories on the Hugging Face hub, at pinned revisions."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from glyphline.core.errors import ModelError


class Repository(NamedTuple):
    name: str
    revision: str
    onnx_sha256: str


_PINS = {
    "PP-OCRv6_tiny_det": (
        "2ba1506c0380b8f0b03dd142459aac66d4421f6c",
        "193bab7a04fca699a6c82e6abb5b81bdb28177f0abd4062552b04908dafb19f8",
    ),
    "PP-OCRv6_tiny_rec": (
        "2612ab37152ae0a677521bae4e1e3d4fb4cf7c30",
        "9ef676d6ed3c88256a2d92c640c44f25b0c40947e111b14b8be8f594091563e6",
    ),
    "PP-OCRv6_small_det": (
        "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
        "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
    ),
    "PP-OCRv6_small_rec": (
        "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
        "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
    ),
    "PP-OCRv6_medium_det": (
        "61323801669c338b7891481ec7bac61ce31b576a",
        "eb13b44b25bb36f89528b68720af8a61d9cf381176107f465db1757b65d086e1",
    ),
    "PP-OCRv6_medium_rec": (
        "50c7eacafc52fa7bcf4194e8cd08e46f8558504b",
        "9c09abf0957f7968c7586464b7397b84ad2387a0497a351af40e9acc71b673ba",
    ),
    "latin_PP-OCRv5_mobile_rec": (
        "89d3a50e2c27e2e7cceeab0e944c25c807d5db4f",
        "7888113072263cb471b93f66dd5e2ad70548dc526fa1ace760d0d973dd121498",
    ),
    "korean_PP-OCRv5_mobile_rec": (
        "5c6f574b8e2230adf4287b33e736d71b9fabd28e",
        "92f0b7785e64fc9090106a241cf4c1eb97472824558272751b88a2a4476d3a08",
    ),
    "eslav_PP-OCRv5_mobile_rec": (
        "9a32171fc5718746875e1a261818884517975013",
        "b3018ef2b09a0250b6e0c8e871c927098363e5fd4df890cc68e8358eb0aaf1bd",
    ),
    "cyrillic_PP-OCRv5_mobile_rec": (
        "2cef88145434beb8afa9dd82d77d799eb1ad7b29",
        "5371ee1ddaa7983cc62d0818d99e982b6804638c85e4f960d59a574094e172e5",
    ),
    "arabic_PP-OCRv5_mobile_rec": (
        "14aaedcd75825982689ecf5cd64ab33ee083215a",
        "799113ebf267fbe742deb99eb36e8d42c9ddc5291ceacf92add41b4d52a59110",
    ),
    "devanagari_PP-OCRv5_mobile_rec": (
        "251aec19e36739540d35e2cc943f6aa7503b98e5",
        "cb789212ce96c69d3e74728ae4309d179281d68cb3945d0616b67cafab41c986",
    ),
    "PP-LCNet_x0_25_textline_ori": (
        "aea1f18d97338aaf84b463f90192f2820524a00a",
        "94a6a0a0425f2b5f08b5df72086f2d72abe40f1d22f6d12d2cd83674f11f2ff3",
    ),
}
_CLASSIFIER = "PP-LCNet_x0_25_textline_ori"
PRESETS = {
    **{
        f"ppocr-v6-{size}": (f"PP-OCRv6_{size}_det", f"PP-OCRv6_{size}_rec")
        for size in ("tiny", "small", "medium")
    },
    **{
        f"ppocr-v5-{language}": ("PP-OCRv6_small_det", f"{language}_PP-OCRv5_mobile_rec")
        for language in ("latin", "korean", "eslav", "cyrillic", "arabic", "devanagari")
    },
}


def repositories(preset: str) -> list[Repository]:
    return [Repository(f"PaddlePaddle/{name}_onnx", *_PINS[name]) for name in (*PRESETS[preset], _CLASSIFIER)]


def download(preset: str) -> list[Path]:
    """The folders of a preset's networks, from the hub's cache if they are there: then with no request."""
    folders = []
    for repository in repositories(preset):
        try:
            for file in ("inference.yml", "inference.onnx"):
                path = _fetched(repository, file)
        except Exception as error:  # The client passes on the errors of whichever HTTP library it uses.
            names = ", ".join(other.name for other in repositories(preset)[:2])
            raise ModelError(
                f"could not download {repository.name} from the Hugging Face hub ({type(error).__name__}). "
                f"To use a folder instead, put inference.onnx and inference.yml of {names} "
                "in one subfolder each, and pass --model FOLDER"
            ) from error
        with path.open("rb") as content:
            if hashlib.file_digest(content, "sha256").hexdigest() != repository.onnx_sha256:
                raise ModelError(
                    f"{path.resolve()} does not match its pinned checksum; delete it and try again"
                )
        folders.append(path.parent)
    return folders


def _fetched(repository: Repository, file: str) -> Path:
    # Unless this is set when it is first imported, the client tells the hub what else is installed.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # The download would find it too, but may make a request before it looks.
    cached = try_to_load_from_cache(repository.name, file, revision=repository.revision)
    if isinstance(cached, str):
        return Path(cached)
    return Path(hf_hub_download(repository.name, file, revision=repository.revision))
