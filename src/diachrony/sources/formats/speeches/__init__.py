"""The records of parliaments and courts."""
