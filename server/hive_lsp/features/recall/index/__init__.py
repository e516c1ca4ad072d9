"""The search index, ranking and briefings."""
