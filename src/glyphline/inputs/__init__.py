"""From what users hand us to pages of pixels."""
