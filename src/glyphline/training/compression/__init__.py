"""`glyphline compress`: a smaller and faster model, at a loss that the user bounds."""
