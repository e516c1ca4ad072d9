"""How many of the real calls of a library function does its lesson catch? See `__main__.py`."""
