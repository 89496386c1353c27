"""Second tries at what read badly, and the one rule that chooses among readings."""
