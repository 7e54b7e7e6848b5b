"""The errors that a user can put right."""


class LikenessError(Exception):
    """The base of the errors that likeness raises. `problems` has a sentence for each, with its cause and remedy."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class IntakeError(LikenessError):
    """Something is wrong with the files that were given."""


class LikenessWarning(UserWarning):
    """The work was done, and the user should know something about the result."""


class SetupError(LikenessError):
    """Something is wrong with the installation, the device or the weights."""
