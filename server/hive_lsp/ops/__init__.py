"""One typed function for each thing that a user does. They return data, and never print."""
