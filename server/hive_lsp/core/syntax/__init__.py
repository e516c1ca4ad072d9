"""Source code as syntax: languages, comments, definitions and their uses."""
