"""The process that draws for the site. It runs in a handout's folder, and has only that handout.

Its one argument is a file with the cells to run and the frames to draw. It writes beside that file.
"""

import io
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from PIL import Image
from traitlets.config import Config

from losslab.figures import canvas

DPI = 144  # half as sharp again as the notebook, for a projector or an enlarged figure
# Sixteen levels of red, green and blue look the same as 256, in half the bytes.
LEVELS = [round(level / 17) * 17 for level in range(256)] * 3


@dataclass
class Shown:
    """What a cell passed to `explore` or `show`."""

    draw: Callable[..., canvas.Figure]
    description: str
    controls: dict[str, canvas.Slider | canvas.Choice]


def run_cells(cells: list[str]) -> list[list[Shown]]:
    """Each cell's figures. A cell that fails, as an exercise's stub may, stops no other."""
    figures: list[list[Shown]] = []

    def explore(draw: Callable[..., canvas.Figure], description: str, **controls: Any) -> None:
        figures[-1].append(Shown(draw, description, controls))

    def show(figure: canvas.Figure, description: str) -> None:
        explore(lambda: figure, description)

    canvas.explore, canvas.show = explore, show
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    for cell in cells:
        figures.append([])
        shell.run_cell(cell)
    return figures


def _values(control: canvas.Slider | canvas.Choice) -> list[Any]:
    """All that it offers in the notebook, and the still's value."""
    if isinstance(control, canvas.Choice):
        return list(control.options)
    numbers = (control.low, control.high, control.step)
    number = int if all(isinstance(each, int) for each in numbers) else float
    low, high, step = (Decimal(str(each)) for each in numbers)
    steps = [number(low + count * step) for count in range(int((high - low) / step) + 1)]
    return sorted({*steps, number(control.value)})


def _kind(control: canvas.Slider | canvas.Choice) -> str:
    if isinstance(control, canvas.Choice):
        return "choice"
    return "play" if isinstance(control, canvas.Play) else "slider"


def _picture(shown: Shown, values: dict[str, Any]) -> Image.Image:
    buffer = io.BytesIO()
    try:
        shown.draw(**values).savefig(buffer, format="tiff", dpi=DPI)
    except Exception as error:
        at = ", ".join(f"{name} = {value}" for name, value in values.items())
        sys.exit(f"{shown.draw.__name__} stops with {type(error).__name__} at {at}: {error}")
    return Image.open(buffer).convert("RGB").point(LEVELS)


def _save(picture: Image.Image, path: Path) -> None:
    picture.save(path, "webp", lossless=True, method=1, quality=30)


def describe(shown: Shown, still: Path) -> dict[str, Any]:
    """Draw a figure's still, and say what controls it has."""
    controls = []
    for name, control in shown.controls.items():
        values = _values(control)
        start = values[values.index(control.value)]
        about = {"name": name, "kind": _kind(control), "label": control.label}
        controls.append({**about, "values": values, "start": start})
    _save(_picture(shown, {control["name"]: control["start"] for control in controls}), still)
    return {"description": shown.description, "controls": controls}


def patch(shown: Shown, values: dict[str, Any], still: Image.Image) -> Image.Image:
    """A frame, transparent wherever it is the same as the still. Most of it is."""
    frame = _picture(shown, values)
    if frame.size != still.size:
        sys.exit(f"{shown.draw.__name__} changes its size as it moves. Give it one size")
    pixels = np.array(frame.convert("RGBA")).view(np.uint32)
    pixels[pixels == np.asarray(still).view(np.uint32)] = 0
    return Image.fromarray(pixels.view(np.uint8))


def main(order_file: Path) -> None:
    order, folder = json.loads(order_file.read_bytes()), order_file.parent
    figures = run_cells(order["cells"])
    for still in order["stills"]:
        described = {}
        for shown in figures[still["cell"]]:
            if shown.description == still["description"]:
                described = describe(shown, folder / f"{still['name']}.webp")
        (folder / f"{still['name']}.json").write_text(json.dumps(described), encoding="utf-8")
    for frames in order["frames"]:
        by_description = {shown.description: shown for shown in figures[frames["cell"]]}
        still = Image.open(frames["still"]).convert("RGBA")
        for name, values in frames["values"].items():
            _save(patch(by_description[frames["description"]], values, still), folder / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
