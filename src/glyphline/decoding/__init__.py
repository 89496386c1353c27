"""From the frames of a recogniser to characters."""
