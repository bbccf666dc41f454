"""Word vectors over time."""
