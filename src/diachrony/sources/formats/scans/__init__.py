"""PDF files and page images."""
