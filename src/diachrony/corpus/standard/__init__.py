"""The standard form of each token: as a modern printer would have set it, and a good scanner read it."""
