"""Named features of grammar and style over time."""
