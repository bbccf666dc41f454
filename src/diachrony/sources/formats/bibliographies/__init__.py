"""Bibliographic records. The abstract is the text."""
