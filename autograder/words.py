"""Wording that commands and pages share."""


def counted(number: int, thing: str) -> str:
    """As in "1 file" and "2 files"."""
    return f"{number} {thing}{'' if number == 1 else 's'}"
