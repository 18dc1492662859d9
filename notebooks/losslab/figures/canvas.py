"""What every figure shares: the palette, the frame, a text description, and controls."""

import base64
import functools
import gc
import html
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ParamSpec

from .. import show as showing
from ..show import publish, publish_live, say_missing, widgets
from ..stored import stored
from ..watch import WATCH

try:
    from matplotlib.figure import Figure
except ImportError:  # a week's module must still load, for its data and for the set-up cell
    Figure = None  # type: ignore[assignment, misc]

Arguments = ParamSpec("Arguments")

# Okabe and Ito's palette, which stays distinct for colour-blind readers.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
)
GREY, INK = "#8c8c8c", "#222222"
DPI = 96


@dataclass
class Slider:
    label: str
    low: float
    high: float
    step: float
    value: float


class Play(Slider):
    """A slider of whole numbers with a play button.

    It plays from `low`; `value` is the still picture.
    """


@dataclass
class Choice:
    label: str
    options: Sequence[str]

    @property
    def value(self) -> str:
        return self.options[0]


def needs_matplotlib(figure: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Where matplotlib is missing, say so, under the cell's stored picture if there is one."""

    @functools.wraps(figure)
    def drawn_if_possible(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        if Figure is not None:
            return figure(*args, **kwargs)
        if still := stored().get("stills", {}).get(WATCH.running.strip()):
            publish(still["data"], still["metadata"])
            return say_missing("matplotlib", "redrawing this figure")
        return say_missing("matplotlib", "this figure")

    return drawn_if_possible


def canvas(
    title: str, panels: int = 1, height: float = 3.6, **margins: float
) -> tuple[Figure, Any]:
    """A figure whose title states its point, and its axes.

    Margins are fixed, since fitting them is slow.
    """
    figure = Figure(figsize=(7.2 if panels == 1 else 9.0, height), dpi=DPI, facecolor="white")
    top = 0.45 if panels == 1 else 0.75
    spacing = {"left": 0.11 if panels == 1 else 0.09, "right": 0.97, "wspace": 0.32}
    spacing |= {"bottom": 0.58 / height, "top": 1 - top / height}
    axes = figure.subplots(1, panels, gridspec_kw=spacing | margins)
    figure.suptitle(
        title, x=0.02, y=1 - 0.1 / height, ha="left", fontsize=12, fontweight="bold", color=INK
    )
    for axis in figure.axes:
        axis.spines[["top", "right"]].set_visible(False)
        axis.locator_params(nbins=6)
    return figure, axes


def as_png(figure: Figure, compression: int = 6) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(
        buffer,
        format="png",
        dpi=DPI,
        metadata={"Software": None},
        pil_kwargs={"compress_level": compression},
    )
    return buffer.getvalue()


def _still(png: bytes, description: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """A picture as an output's data and metadata."""
    bundle = {"image/png": base64.b64encode(png).decode(), "text/plain": description}
    return bundle, {"image/png": {"alt": description}}


def _img(png: bytes, description: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img alt="{html.escape(description)}" style="max-width:100%" src="{source}">'


def show(figure: Figure, description: str) -> None:
    """Display a figure, with a description for readers who cannot see it."""
    if showing.draws_figures:
        publish(*_still(as_png(figure), description))


def explore(draw: Callable[..., Figure], description: str, **controls: Slider | Choice) -> None:
    """Display `draw(**values)` under its controls, or as a still where widgets do not run."""
    if not showing.draws_figures:
        return None
    png = as_png(draw(**{name: control.value for name, control in controls.items()}))
    w = widgets()
    if w is None:
        publish(*_still(png, description))
        return say_missing("ipywidgets", "moving this figure")
    picture = w.HTML(_img(png, description))
    inputs = {name: _input(w, control) for name, control in controls.items()}

    def redraw(change: Any) -> None:
        figure = draw(**{name: widget.value for name, widget in inputs.items()})
        picture.value = _img(as_png(figure, compression=1), description)

    # Old frames set off full garbage collections,
    # which would each walk every loaded library and stall a slider.
    gc.freeze()
    rows = []
    for name, widget in inputs.items():
        widget.observe(redraw, "value")
        control = controls[name]
        if isinstance(control, Play):
            play = w.Play(
                value=control.value,
                min=control.low,
                max=control.high,
                step=control.step,
                interval=200,
            )
            w.link((play, "value"), (widget, "value"))
            widget = w.HBox([widget, play])
        rows.append(widget)
    return publish_live(w.VBox([*rows, picture]), picture.value, *_still(png, description))


def _input(w: Any, control: Slider | Choice) -> Any:
    look = {
        "description": control.label,
        "style": {"description_width": "170px"},
        "layout": {"width": "520px"},
    }
    if isinstance(control, Choice):
        return w.Dropdown(options=control.options, **look)
    if all(isinstance(number, int) for number in (control.low, control.high, control.step)):
        return w.IntSlider(
            control.value, min=control.low, max=control.high, step=control.step, **look
        )
    decimals = len(f"{control.step:f}".rstrip("0").partition(".")[2])
    return w.FloatSlider(
        control.value,
        min=control.low,
        max=control.high,
        step=control.step,
        readout_format=f".{decimals}f",
        **look,
    )
