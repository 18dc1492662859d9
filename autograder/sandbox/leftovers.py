"""Delete what `shutil.rmtree` cannot: read-only files, and locked or endlessly nested folders."""

import secrets
import stat
from pathlib import Path


def take_apart(path: Path) -> None:
    """Each folder is moved up beside `path` before it is emptied, so no path grows long."""
    waiting = [path]
    while waiting:
        current = waiting.pop()
        if _unlock(current):
            for child in list(current.iterdir()):
                _unlock(child)  # moving a folder writes in it
                waiting.append(child.rename(path.with_name(secrets.token_hex(8))))
            current.rmdir()
        else:
            current.unlink()


def _unlock(path: Path) -> bool:
    """Give the owner all rights, unless it is a link. Returns whether it is a real folder."""
    # Windows has junctions too, which only resolving gives away.
    if path.is_symlink() or path.resolve() != path.parent.resolve() / path.name:
        return False
    path.chmod(stat.S_IRWXU)
    return path.is_dir()
