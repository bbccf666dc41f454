"""The explorer: every verb of the library as a page in the browser, served to this machine alone."""
