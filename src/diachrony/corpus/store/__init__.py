"""The corpus on disk: its layout, how it is written, and how older ones are migrated."""
