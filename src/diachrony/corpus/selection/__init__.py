"""Choosing documents by their fields, and dividing them by time."""
