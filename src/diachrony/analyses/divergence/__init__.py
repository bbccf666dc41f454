"""How the use of words and grammar differs between stretches of time, or between any two sets of documents."""
