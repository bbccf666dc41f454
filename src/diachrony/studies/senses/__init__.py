"""A word's senses: found by an encoder, corrected by the scholar, and followed over time."""
