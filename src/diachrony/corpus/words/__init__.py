"""Text to tokens, sentences and words, in each language."""
