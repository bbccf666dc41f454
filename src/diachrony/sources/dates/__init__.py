"""Dates, from the way they are written and from the names of files."""
