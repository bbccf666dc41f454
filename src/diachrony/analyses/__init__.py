"""A corpus in, tables out. No analysis imports another."""
