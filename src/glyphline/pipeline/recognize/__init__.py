"""From a box to its text."""
