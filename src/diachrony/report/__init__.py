"""Analyses put into words and figures, for the terminal, the notebook, the report and the explorer."""
