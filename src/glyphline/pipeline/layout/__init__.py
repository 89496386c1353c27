"""From readings to words and lines, in reading order."""
