"""Reports and cards, as text."""
