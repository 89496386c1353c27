"""`glyphline read`."""

import sys
from collections.abc import Callable, Container, Iterable, Iterator
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from glyphline.cli import options
from glyphline.cli.destination import STANDARD_STREAM, checked_format, is_stream, send
from glyphline.cli.messages import tell_notes
from glyphline.core.errors import ChangedError, GlyphlineError, InputError, failing_alone
from glyphline.core.files import check_writable
from glyphline.core.messages import complain
from glyphline.core.result import Page
from glyphline.inputs.folders import PassedOver, expand
from glyphline.inputs.opening import page_count
from glyphline.inputs.origin import Origin
from glyphline.models.devices import Device
from glyphline.outputs import Format
from glyphline.outputs.pdf_loading import check_can_write
from glyphline.outputs.writing import check_not_over
from glyphline.progress import track
from glyphline.reader import Reader

if TYPE_CHECKING:
    from glyphline.decoding import Decoding


class Check(StrEnum):
    luhn = "luhn"
    iban = "iban"
    iso6346 = "iso6346"


class Search(StrEnum):
    prefix = "prefix"
    beam = "beam"


def read(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Images, PDFs, folders of them, or - for stdin.")
    ],
    format: Annotated[
        Format | None, typer.Option(help="Default: from the extension of -o, else text.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: standard output.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let -o replace an image or PDF that is not an input.")
    ] = False,
    pages: options.Pages = None,
    password: options.Password = None,
    redo: options.Redo = False,
    force_ocr: options.ForceOcr = False,
    model: options.Model = "default",
    single_line: options.SingleLine = False,
    threads: options.Threads = None,
    device: options.Device = Device.cpu,
    debug: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Save what each stage saw.")] = None,
    allow: Annotated[
        str | None, typer.Option(metavar="CHARS", help="Only text of these characters, such as 0-9.,")
    ] = None,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only these entries, one a line.")
    ] = None,
    pattern: Annotated[
        list[str] | None, typer.Option(metavar="REGEX", help="Only text of this form; repeatable.")
    ] = None,
    validator: Annotated[
        Check | None, typer.Option(help="Only numbers whose check digits are right.")
    ] = None,
    tolerance: Annotated[float | None, typer.Option(help="Lower says `no match` sooner. Default: 5.")] = None,
    lm: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A language model from `glyphline lm`.")
    ] = None,
    lm_weight: Annotated[float | None, typer.Option(help="Default: 0.3.")] = None,
    search: Annotated[
        Search | None, typer.Option(help="Default: greedy, or prefix where a search is needed.")
    ] = None,
    beam_width: Annotated[int | None, typer.Option(min=1, max=1000, help="Default: 10.")] = None,
    length_penalty: Annotated[float | None, typer.Option(help="Nats a character. Default: 0.")] = None,
    n_best: Annotated[
        int | None, typer.Option(min=1, max=1000, help="Readings of each line to give in jsonl.")
    ] = None,
    ensemble: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="Let this model vote too; repeatable.")
    ] = None,
) -> None:
    """Read the text of images and PDFs."""
    failures = 0

    def fail(error: GlyphlineError) -> None:
        nonlocal failures
        failures += 1
        complain(error)

    numbers = options.page_numbers(pages)
    output = None if output == Path(STANDARD_STREAM) else output
    passed_over = PassedOver()
    files = list(expand(inputs, fail, passed_over))
    format = checked_format(format, output, files, overwrite)
    for file in (lexicon, lm):
        if file and output:
            check_not_over(file, output)
    if debug:
        check_writable(debug, into=True)
        debug.mkdir(parents=True, exist_ok=True)
    if n_best and n_best > 1 and format is not Format.jsonl:
        raise typer.BadParameter("only --format jsonl holds several readings", param_hint="--n-best")
    if lm_weight is not None and lm is None:
        raise typer.BadParameter("there is no --lm to weigh", param_hint="--lm-weight")
    decoding = _decoding(
        allow=allow,
        lexicon=lexicon,
        pattern=pattern or None,
        validator=validator,
        tolerance=tolerance,
        language_model=lm,
        language_weight=lm_weight,
        search=search,
        beam_width=beam_width,
        length_penalty=length_penalty,
        n_best=n_best,
    )
    # A changed file's first pages are written already. They must not replace a whole result or pass for one.
    stops = format.reopens_inputs
    if output and not is_stream(output):
        stops |= output.exists() or len(files) == 1

    def fail_or_stop(error: InputError) -> None:
        if stops and isinstance(error, ChangedError):
            raise error
        fail(error)

    passed_over.tell(complain)
    sources = _sources(files, password, format, fail)
    found = Reader(model, threads, device, ensemble=ensemble or ()).read_pages(
        sources,
        single_line=single_line,
        pages=numbers,
        password=password,
        redo=redo,
        force_ocr=force_ocr,
        debug=debug,
        decoding=decoding,
        on_error=fail_or_stop,
    )
    found = _with_notes(_with_progress(found, sources, numbers))
    if first := next(found, None):  # Else an earlier output stays as it is.
        for note in send(format, chain([first], found), output, many_sources=len(files) > 1):
            complain(note)
        if output and format.holds_one_page and output.suffix.lower() in (".png", ".xml") and output.is_dir():
            complain(f"{output}: `{format}` holds one page a file, so this is a folder")
    raise typer.Exit(1 if failures else 0)


def _decoding(**settings: Any) -> "Decoding | None":
    """From the options that were given. With none, reading is greedy."""
    given = {name: value for name, value in settings.items() if value is not None}
    if not given:
        return None
    from glyphline.decoding import Decoding, LanguageModel, Lexicon, check_digits

    if "lexicon" in given:
        given["lexicon"] = Lexicon.load(given["lexicon"])
    if "language_model" in given:
        given["language_model"] = LanguageModel.load(given["language_model"])
    if "validator" in given:
        given["validator"] = getattr(check_digits, given["validator"])
    try:
        return Decoding(**given)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error


def _sources(
    files: list[str], password: str | None, format: Format, fail: Callable[[GlyphlineError], None]
) -> list[Origin]:
    """The inputs that this format can be made from."""
    if files.count(STANDARD_STREAM) > 1:
        raise GlyphlineError("- is given twice, but standard input can be read only once")
    sources = []
    for file in files:
        try:
            source = _origin(file, password)
            if format is Format.pdf:
                with failing_alone(source.name):
                    check_can_write(source)
            sources.append(source)
        except GlyphlineError as error:
            fail(error)
    return sources


def _origin(file: str, password: str | None) -> Origin:
    if file == STANDARD_STREAM and sys.stdin.isatty():
        raise InputError("<stdin>: this is a terminal; pipe an image or a PDF in")
    origin = Origin.of(sys.stdin.buffer if file == STANDARD_STREAM else file, password)
    if origin.problem:
        raise InputError(origin.problem)
    return origin


def _with_progress(
    pages: Iterable[Page], sources: list[Origin], numbers: Container[int] | None
) -> Iterable[Page]:
    if not sys.stderr.isatty():  # Counting opens every input.
        return pages
    total = sum(_pages_to_read(source, numbers) for source in sources)
    return track(pages, "Reading", total) if total > 1 else pages


def _pages_to_read(origin: Origin, numbers: Container[int] | None) -> int:
    try:
        return sum(numbers is None or number in numbers for number in range(1, page_count(origin) + 1))
    except InputError:
        return 0  # Reading reports it.


def _with_notes(pages: Iterable[Page]) -> Iterator[Page]:
    for page in pages:
        tell_notes(page)
        yield page
