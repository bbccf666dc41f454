"""Finding and counting in the stored tokens, and the way back to passages."""
