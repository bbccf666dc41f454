"""A term traced through its usages in context."""
