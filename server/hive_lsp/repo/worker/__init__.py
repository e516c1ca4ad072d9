"""Child processes that run patterns under a deadline, because a matcher can hang or crash."""
