"""The public verbs. Each imports what it needs when it is called, so that the command starts at once."""
