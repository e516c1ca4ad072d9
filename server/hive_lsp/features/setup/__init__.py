"""Sets a repository up (`init`), and finds what is wrong with a set-up (`doctor`)."""
