"""Model folders: their manifest, where they come from, and the runtime that executes them."""
