"""The verdict: compile, scope, match, waive, compare. Pure: texts in, findings out."""
