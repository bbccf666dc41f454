"""A reader for each format of text."""
