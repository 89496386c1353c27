"""Lines in scripts that the first recogniser lacks: handing them over, or saying so."""
