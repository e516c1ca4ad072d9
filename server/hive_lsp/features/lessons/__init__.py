"""Reads, saves and reviews memories, and keeps their anchors true."""
