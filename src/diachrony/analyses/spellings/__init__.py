"""The table of standard forms, for the user to read and correct."""
