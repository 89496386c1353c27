"""Labelled lines and pages, in the formats that people keep them in."""

from glyphline.labels.label import UNREADABLE, Box, Label, refuse_bad_rows
from glyphline.labels.paddle import format_row
from glyphline.labels.reading import read_labels

__all__ = ["UNREADABLE", "Box", "Label", "format_row", "read_labels", "refuse_bad_rows"]
