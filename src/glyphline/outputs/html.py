"""A web page of the text with its structure. For the places of the words, there is hOCR."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import chain
from pathlib import PurePath

from glyphline.core.result import Page
from glyphline.core.script_codes import NO_LETTERS
from glyphline.outputs.flow.tables import Entry, Grid
from glyphline.outputs.flow.walk import Passage, passages
from glyphline.outputs.formats import WriteOptions
from glyphline.outputs.languages import language_tag
from glyphline.outputs.text import one_line

_HEAD = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ max-width: 50em; margin: 2em auto; padding: 0 1em; font-family: sans-serif; line-height: 1.5; }}
table {{ border-collapse: collapse; margin: 1em 0; }}
th, td {{ border: 1px solid #aaa; padding: 0.2em 0.6em; }}
img {{ max-width: 100%; }}
pre {{ overflow-x: auto; }}
.caption, .footnote, .header, .footer {{ font-size: 0.85em; }}
.formula {{ text-align: center; }}
</style>
</head>
<body>
"""


def render(pages: Iterable[Page], options: WriteOptions) -> Iterator[str]:
    pages = iter(pages)
    first = next(pages, None)
    title = PurePath(first.source).name if first and not options.many_sources else "Recognised text"
    yield _HEAD.format(title=escape(one_line(title)))
    lists: list[str] = []  # The tags of those that are open, each with an open item.
    for passage in passages(chain([first] if first else [], pages), options):
        yield _item(passage, lists) if passage.kind == "list_item" else _closed(lists, 0) + _block(passage)
    yield _closed(lists, 0) + "</body>\n</html>\n"


def table_rows(grid: Grid, attributes: str = "") -> Iterator[str]:
    """A table's markup, a row at a time."""
    head = grid.header_rows
    has_head = 0 < head < len(grid.rows) and not any(
        row < head < row + down for (row, _), (down, _) in grid.spans.items()
    )
    yield f"<table{attributes}{_direction(grid.right_to_left)}>" + "<thead>" * has_head
    for row in range(len(grid.rows)):
        if has_head and row == head:
            yield "</thead><tbody>"
        yield "<tr>" + "".join(map(_cell, grid.entries(row))) + "</tr>"
    yield "</tbody>" * has_head + "</table>"


def _cell(entry: Entry) -> str:
    tag = "th" if entry.is_header else "td"
    spans = (("rowspan", entry.row_span), ("colspan", entry.column_span))
    attributes = "".join(f' {name}="{span}"' for name, span in spans if span > 1)
    return f"<{tag}{attributes}>{escape(entry.text, quote=False)}</{tag}>"


def _block(passage: Passage) -> str:
    if passage.grid:
        return "\n".join(table_rows(passage.grid, _language(passage))) + "\n"
    text = _text(passage, "\n" if passage.kind == "code" else "<br>\n")
    own = _language(passage) + _direction(passage.right_to_left)
    match passage.kind:
        case "title" | "heading":
            return f"<h{passage.level}{own}>{text}</h{passage.level}>\n"
        case "code":
            return f"<pre><code>{text}</code></pre>\n"
        case "figure":
            image = f'<img src="{escape(passage.link)}" alt="Figure">' if passage.link else ""
            return f"<figure>{image}{text and f'<p{own}>{text}</p>'}</figure>\n"
        case "paragraph":
            return f"<p{own}>{text}</p>\n"
    return f'<p class="{passage.kind}"{own}>{text}</p>\n'


def _item(passage: Passage, lists: list[str]) -> str:
    number, depth = passage.marker.number, passage.level
    tag, value = ("ul", "") if number is None else ("ol", f' value="{number}"')
    if lists[depth : depth + 1] == [tag]:
        start = _closed(lists, depth + 1) + "</li>\n"
    else:
        start = _closed(lists, depth) + f"<{tag}{_direction(passage.right_to_left)}>\n"
        lists.append(tag)
    return f"{start}<li{value}{_language(passage)}>" + _text(passage, "<br>\n")


def _language(passage: Passage) -> str:
    """By it, a browser chooses a font and the forms of Han characters."""
    return "" if passage.script in ("Latn", NO_LETTERS) else f' lang="{language_tag(passage.script)}"'


def _direction(right_to_left: bool) -> str:
    return ' dir="rtl"' * right_to_left


def _closed(lists: list[str], depth: int) -> str:
    """The end tags that leave only so many lists open."""
    return "".join(f"</li>\n</{lists.pop()}>\n" for _ in lists[depth:])


def _text(passage: Passage, between_lines: str) -> str:
    return between_lines.join(escape(line, quote=False) for line in passage.lines)
