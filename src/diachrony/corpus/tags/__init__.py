"""Lemmas and tags."""
