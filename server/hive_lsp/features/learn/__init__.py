"""Turns a fix into a lesson."""
