"""Errors as a person reads them."""

LONG_PATH = 248  # from which Windows refuses a folder, unless long paths are switched on


class Problem(Exception):
    """Something that a person has to put right. It names the file, the cause and the remedy."""


def explain(error: OSError) -> str:
    """The system's refusal. Windows words two of them badly, so those get a remedy."""
    path = error.filename2 or error.filename  # a file that is replaced comes after its draft
    said = f"{error.strerror or error}".rstrip(".")
    if not path:
        return f"{said}."
    if isinstance(error, PermissionError):
        said += ". If it is open in another program, such as Excel, close it and try again"
    elif isinstance(error, FileNotFoundError) and len(str(path)) >= LONG_PATH:
        said += ". The path may be too long: move the course to a folder with a shorter one"
    return f"{path}: {said}."
