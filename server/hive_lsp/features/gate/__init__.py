"""Checks a change: gathers its texts and rules, judges it, and reports the verdict."""
