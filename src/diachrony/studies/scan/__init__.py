"""Which words changed, and when: ranked by word vectors, then tested with an encoder on other documents."""
