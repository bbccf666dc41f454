"""Tables to figures. Each is defined once, for the notebook, the file, the report and the explorer."""

# Altair takes longer to load than most answers.
lazy from . import curves, files, maps, shares, style, trees

__all__ = ["curves", "files", "maps", "shares", "style", "trees"]
