# The parsers of files.
