"""Looking a query up: its lines, its frequency and its collocates."""
