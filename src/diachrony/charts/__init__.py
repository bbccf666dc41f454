"""Tables to figures. Each is defined once, for the notebook, the file, the report and the explorer."""
