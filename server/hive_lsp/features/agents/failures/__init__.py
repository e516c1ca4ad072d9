"""Drafts a lesson where an agent's shell command failed, and passed once something was changed."""
