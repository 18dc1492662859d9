"""A figure as the site shows it: a still, its description, its controls and their frames."""

import io
from dataclasses import dataclass, field

from PIL import Image

from .. import files
from ..pages.render import page
from .stops import Control

FOLDER = "figures"  # in the site, beside its pages


@dataclass
class Figure:
    description: str
    still: bytes  # a PNG or WebP file
    controls: list[Control] = field(default_factory=list)
    frames: bytes = b""  # a script that hands them to `figures.js`

    @property
    def files(self) -> dict[str, bytes]:
        """What its HTML needs, by address. Addresses follow content, so none is ever stale."""
        needed = {self._still_address: self.still}
        if self.frames:
            needed[self._frames_address] = self.frames
        return needed

    @property
    def html(self) -> str:
        """For a page at the top of the site that loads `figures.js` and `figures.css`."""
        return page(
            "figure",
            figure=self,
            still=self._still_address,
            frames=self._frames_address,
            size=Image.open(io.BytesIO(self.still)).size,
        )

    @property
    def _still_address(self) -> str:
        ending = str(Image.open(io.BytesIO(self.still)).format).lower()
        return f"{FOLDER}/{files.digest(self.still)}.{ending}"

    @property
    def _frames_address(self) -> str:
        return f"{FOLDER}/{files.digest(self.frames)}.js"
