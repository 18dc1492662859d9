"""The process that draws for the site. It runs a handout's cells, in that handout's folder.

Its one argument is a file with the cells to run and the frames to draw. It writes beside that file.
"""

import gc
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


class CannotDraw(Exception):
    """It names the function that is at fault."""


@dataclass
class Shown:
    """What a cell passed to `explore` or `show`."""

    draw: Callable[..., canvas.Figure]
    controls: dict[str, canvas.Slider | canvas.Choice]


class Shell(InteractiveShell):
    def enable_gui(self, gui: str | None = None) -> None:
        """`%matplotlib inline` asks for this, and nothing here needs it."""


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


def _name(shown: Shown) -> str:
    return getattr(shown.draw, "__name__", "its function")


def _picture(shown: Shown, values: dict[str, Any]) -> Image.Image:
    buffer = io.BytesIO()
    try:
        shown.draw(**values).savefig(buffer, format="tiff", dpi=DPI)
    except Exception as error:
        at = ", ".join(f"{name} = {value}" for name, value in values.items())
        raise CannotDraw(f"{_name(shown)} stops with {error!r} at {at}") from None
    return Image.open(buffer).convert("RGB").point(LEVELS)


def _save(picture: Image.Image, path: Path) -> None:
    picture.save(path, "webp", lossless=True, method=1, quality=30)


def describe(shown: Shown, still: Path) -> list[dict[str, Any]]:
    """Draw a figure's still, and say what controls it has."""
    controls = []
    for name, control in shown.controls.items():
        values = _values(control)
        start = values[values.index(control.value)]
        about = {"name": name, "kind": _kind(control), "label": control.label}
        controls.append({**about, "values": values, "start": start})
    _save(_picture(shown, {control["name"]: control["start"] for control in controls}), still)
    return controls


def patch(shown: Shown, values: dict[str, Any], still: Image.Image) -> Image.Image:
    """A frame, transparent wherever it is the same as the still. Most of it is."""
    frame = _picture(shown, values)
    if frame.size != still.size:
        raise CannotDraw(f"{_name(shown)} changes the figure's size as it moves")
    pixels = np.array(frame.convert("RGBA")).view(np.uint32)
    pixels[pixels == np.asarray(still).view(np.uint32)] = 0
    return Image.fromarray(pixels.view(np.uint8))


def carry_out(task: dict[str, Any], shown: Shown, folder: Path) -> None:
    """A task asks for a figure's still, or for some of its frames."""
    if "frames" not in task:
        described = describe(shown, folder / f"{task['name']}.webp")
        (folder / f"{task['name']}.json").write_text(json.dumps(described), encoding="utf-8")
        return
    still = Image.open(task["still"]).convert("RGBA")
    for name, values in task["frames"].items():
        _save(patch(shown, values, still), folder / name)


def main(order_file: Path) -> None:
    """Each figure is drawn as its cell shows it, before a later cell can change what it uses."""
    order = json.loads(order_file.read_bytes())
    tasks: list[dict[str, Any]] = []  # those of the cell that is running
    descriptions: list[str] = []  # what it has shown so far

    def explore(draw: Callable[..., canvas.Figure], description: str, **controls: Any) -> None:
        for task in tasks:
            is_described = task["description"] == description
            if is_described and task["namesakes"] == descriptions.count(description):
                carry_out(task, Shown(draw, controls), order_file.parent)
        descriptions.append(description)

    def show(figure: canvas.Figure, description: str) -> None:
        explore(lambda: figure, description)

    canvas.explore, canvas.show = explore, show
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    gc.freeze()  # or each collection of old frames would walk every library
    for position, cell in enumerate(order["cells"]):
        tasks = [task for task in order["tasks"] if task["cell"] == position]
        descriptions = []
        error = shell.run_cell(cell).error_in_exec
        if error and tasks:  # any other cell may fail, as an exercise's stub does
            sys.exit(str(error) if isinstance(error, CannotDraw) else repr(error))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
