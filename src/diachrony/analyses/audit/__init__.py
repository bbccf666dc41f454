"""What is in a corpus, and what in it could fake a trend."""
