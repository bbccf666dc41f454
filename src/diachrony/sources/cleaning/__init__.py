"""Repairs of what printing, OCR and conversion did to a text."""
