"""Reading an image that is one line, with no detector."""
