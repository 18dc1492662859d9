"""The plots, photos and documents that a marking page carries within itself."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps

from .. import files

# Only these are shown in the page. Anything else can be downloaded from it, and is never run.
SHOWN = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".bmp": "image/bmp",
    ".pdf": "application/pdf",
    ".txt": "text/plain",
    ".md": "text/plain",
}
PHOTO_FORMATS = ["PNG", "JPEG", "WEBP", "BMP"]
SMALL_BYTES = 300_000  # a picture up to this size stays as it is
PHOTO_PIXELS, PHOTO_QUALITY = 1800, 80
MAX_PAGE_BYTES = 300 * 1024**2


@dataclass
class File:
    name: str
    type: str
    id: str = ""  # of the element that holds its bytes
    link: str = ""  # or else where it lies, beside a page that is full


class Embedded:
    """Each file is held once, however many answers it belongs to."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.room = folder, MAX_PAGE_BYTES
        self.contents: dict[str, str] = {}  # in base 64, by id
        self._known: dict[tuple[str, str], File] = {}

    def add(self, name: str, data: bytes) -> File:
        digest = files.digest(data)
        if (name, digest) not in self._known:
            self._known[name, digest] = self._take_in(name, digest, data)
        return self._known[name, digest]

    def _take_in(self, name: str, digest: str, data: bytes) -> File:
        suffix = Path(name).suffix.lower()
        file = File(name, SHOWN.get(suffix, "application/octet-stream"))
        if file.type.startswith("image/") and (smaller := _shrunk(data)):
            data, file.type, suffix = smaller, "image/jpeg", ".jpg"
        if len(data) > self.room:
            file.link = f"files/{digest}{suffix}"
            files.write(self.folder / file.link, data)
        else:
            self.room -= len(data)
            file.id = f"file-{digest}"
            self.contents[file.id] = base64.b64encode(data).decode()
        return file


def _shrunk(data: bytes) -> bytes | None:
    """A phone's photo at a size to read handwriting from. None for a small or a broken one."""
    if len(data) <= SMALL_BYTES:
        return None
    try:
        with Image.open(io.BytesIO(data), formats=PHOTO_FORMATS) as photo:
            photo.thumbnail((PHOTO_PIXELS, PHOTO_PIXELS), reducing_gap=1)
            upright = ImageOps.exif_transpose(photo).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    saved = io.BytesIO()
    on_white.convert("RGB").save(saved, "JPEG", quality=PHOTO_QUALITY)
    return saved.getvalue()
