"""Input and output formats: which files are read, how they are cut into records, and how parts are written."""
