"""The errors that a user is meant to see. Each message says what to do next."""


class UserError(Exception):
    """The job could not be done: exit 2."""


class Refusal(UserError):
    """The job was understood, and refused: exit 1."""
