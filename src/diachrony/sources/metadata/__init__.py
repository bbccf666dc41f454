"""The fields of documents: the usual names of columns, and tables that describe files."""
