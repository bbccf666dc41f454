"""One module an analysis: its findings in sentences, its figures, and its methods."""
