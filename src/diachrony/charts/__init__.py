"""Tables to figures in Vega-Lite. Each is defined once, for the notebook, the file, the report and the explorer.

They are written as plain dictionaries. Building one through Altair's classes takes longer than most answers.
"""

from diachrony.charts import curves, files, maps, shares, style, trees

__all__ = ["curves", "files", "maps", "shares", "style", "trees"]
