"""A report in each of its output formats."""
