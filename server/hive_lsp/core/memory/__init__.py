"""The types of a memory, and the one reader and writer of its file format."""
