"""Search, briefings, recaps and vault notes."""
