"""What an editor asks about its open buffers."""
