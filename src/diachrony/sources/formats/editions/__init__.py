"""TEI, both GROBID's and that of scholarly editions."""
