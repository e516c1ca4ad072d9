"""What is known about each coding agent: one record for each, and the registry that lists them."""
