"""One package for each thing that a user does. Its functions return data, and never print."""
