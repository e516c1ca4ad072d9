"""The errors that a user is meant to see. Each message says what to do next."""


class UserError(Exception):
    """The job could not be done: exit 2."""


class NoSuchPath(UserError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} does not exist; check the spelling, and that you are in the right folder")


class Refusal(UserError):
    """The job was understood, and refused: exit 1."""
