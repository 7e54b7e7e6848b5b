"""Text that people wrote."""

from likeness.errors import IntakeError


def as_text(name: object, data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise IntakeError(f"{name} is not UTF-8 text. Save it again with the encoding UTF-8.") from error
