"""E-books and the files of word processors."""
