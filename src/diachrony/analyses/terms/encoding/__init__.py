"""From a sentence and a span in it to a vector, with any Hugging Face encoder."""
