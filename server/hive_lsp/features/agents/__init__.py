"""Judging, instructing and starting coding agents."""
