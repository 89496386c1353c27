"""From an HTTP request to a file and its options, and the OpenAPI description of that."""

from collections import defaultdict
from typing import Any

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from glyphline.serve.options import ATTACHMENTS, LONGEST_ATTACHMENT, Options, Upload
from glyphline.serve.pieces import joined
from glyphline.serve.refusals import Cause, Refusal

_FORM = "multipart/form-data"
_HOW_TO_SEND = "send its content in the form field `file` (curl -F file=@scan.png), or as the whole body"


class _InMemoryParser(MultiPartParser):
    spool_max_size = 2**62  # Starlette would move any file over 1 MB to disk.


async def upload_of(request: Request, kind: type[Options]) -> Upload:
    """Options come from the query, the form, or both. The body is within the upload limit already."""
    given: defaultdict[str, list[Any]] = defaultdict(list)
    for key, value in request.query_params.multi_items():
        given[key].append(value)
    if request.headers.get("content-type", "").lower().startswith(_FORM):
        content = await _read_form(request, given)
    else:
        content = await joined(request.stream())
    if "file" in given or "url" in given:
        raise Refusal(Cause.bad_request, f"the server opens no path and fetches no URL; {_HOW_TO_SEND}")
    if not content:
        raise Refusal(Cause.bad_request, f"the file is missing or empty; {_HOW_TO_SEND}")
    if repeated := [key for key, values in given.items() if len(values) > 1 and key != "pattern"]:
        raise Refusal(Cause.bad_option, f"{repeated[0]}: given more than once")
    return Upload(content, kind.of({key: all if key == "pattern" else all[0] for key, all in given.items()}))


async def _read_form(request: Request, given: defaultdict[str, list[Any]]) -> bytes:
    parser = _InMemoryParser(
        request.headers, request.stream(), max_files=10, max_fields=100, max_part_size=LONGEST_ATTACHMENT
    )
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise Refusal(Cause.bad_request, f"the form cannot be parsed: {error}") from None
    files: list[bytes] = []
    name = None
    for key, part in form.multi_items():
        if key in ATTACHMENTS and not (part.filename or part.size if isinstance(part, UploadFile) else part):
            continue  # How a browser sends a file field that was left empty.
        if not isinstance(part, UploadFile):
            given[key].append(part)
            continue
        with part.file as file:
            content = file._file.getvalue()  # type: ignore[attr-defined]  # Unlike `read`, it makes no copy.
        if key == "file":
            files, name = [*files, content], part.filename
        elif key in ATTACHMENTS:
            given[key].append(_text(key, content))
        else:
            raise Refusal(Cause.bad_request, f"{key}: this field takes no file; {_HOW_TO_SEND}")
    if len(files) > 1:
        raise Refusal(Cause.bad_request, "file: given more than once; send one file a request")
    if name:
        given.setdefault("name", [name])
    return files[0] if files else b""


def _text(key: str, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(Cause.bad_option, f"{key}: not UTF-8 text; save the file as UTF-8") from None


def described(kind: type[Options]) -> dict[str, Any]:
    """For a route's `openapi_extra`. The routes parse their own bodies, so FastAPI cannot tell."""
    schema = kind.model_json_schema()
    fields = {name: _plain(field) for name, field in schema["properties"].items()}
    binary = {"type": "string", "format": "binary"}
    attached = {
        name: {**binary, "description": fields.pop(name)["description"]}
        for name in ATTACHMENTS
        if name in fields
    }
    parameters = [
        {
            "name": name,
            "in": "query",
            "required": name in schema.get("required", ()),
            "description": field.pop("description"),
            "schema": field,
        }
        for name, field in fields.items()
    ]
    form = {"type": "object", "required": ["file"], "properties": {"file": binary, **attached}}
    content = {_FORM: {"schema": form}, "application/octet-stream": {"schema": binary}}
    description = (
        "The file, in the field `file` or as the whole body. Any parameter may be a form field instead."
    )
    return {
        "parameters": parameters,
        "requestBody": {"description": description, "required": True, "content": content},
    }


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    """A query has no nulls and no nested schemas."""
    merged = {**field, **field.get("anyOf", [{}])[0]}
    dropped = {"anyOf", "title", "contentSchema"} | (
        {"default"} if field.get("default") in (None, "upload", []) else set()
    )
    return {key: value for key, value in merged.items() if key not in dropped}
