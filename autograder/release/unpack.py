"""The functions that a one-file notebook carries as text, and runs on the student's machine.

Their imports are inside them, to keep those names out of the student's variables.
"""


def _unpack_losslab_file(name: str, data: bytes) -> None:
    """Put one of the week's own files beside the notebook, unless its name is taken."""
    from pathlib import Path

    path = Path(name)
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(data)
        elif path.read_bytes() != data:
            print(f"Kept your {name}. For the course's, rename yours and run this cell again.")
    except OSError as error:
        print(f"Could not write {name} ({error.strerror}). Try the notebook in another folder.")


def _unpack_losslab(packed: str) -> None:
    """Put the `losslab` package in a temporary folder, from which it can be imported."""
    import atexit
    import base64
    import importlib
    import io
    import shutil
    import sys
    import tempfile
    import zipfile
    import zlib

    # A second run keeps the loaded package, and with it what the checks have seen so far.
    prefix = f"losslab-{zlib.crc32(packed.encode()):x}-"
    home = next((entry for entry in sys.path if prefix in str(entry)), None)
    if home is None:
        home = tempfile.mkdtemp(prefix=prefix)
        atexit.register(shutil.rmtree, home, ignore_errors=True)
        sys.path.insert(0, home)
        for module in [name for name in sys.modules if name.partition(".")[0] == "losslab"]:
            del sys.modules[module]
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as archive:
        for name in archive.namelist():
            if name.startswith("losslab/"):
                archive.extract(name, home)
            else:
                _unpack_losslab_file(name, archive.read(name))
    importlib.invalidate_caches()
