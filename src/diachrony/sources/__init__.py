"""Files to documents: one module a format, and dates, metadata and cleaning."""
