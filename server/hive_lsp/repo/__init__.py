"""Git, the memory store, the caches and child processes."""
