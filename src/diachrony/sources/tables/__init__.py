"""Tables in any format, read as documents, as metadata or as lists."""
