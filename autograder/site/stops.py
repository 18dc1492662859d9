"""The values at which a control stops on the site. Each combination of them costs a frame."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

MOST_FRAMES = 200  # for one figure, before the values that the prose names
STRIDES = (1, 2, 4, 5, 10, 20, 25, 50, 100, 250, 1000, 10_000, math.inf)
NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
NUMBER = re.compile(r"(?<![\w.^])-?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
DISPLAYED_FORMULA = re.compile(r"(?s)\$\$.*?\$\$")


@dataclass
class Control:
    """A figure's `Slider`, `Play` or `Choice`, with the values that it offers."""

    name: str
    kind: str  # "slider", "play" or "choice"
    label: str
    values: list[Any]
    start: Any  # the still's value

    @property
    def texts(self) -> list[str]:
        """Its values as they are shown. A slider's all have the same number of decimals."""
        if self.kind == "choice":
            return [str(value) for value in self.values]
        decimals = max(_decimals(value) for value in self.values)
        return [f"{value:,.{decimals}f}".replace("-", "−") for value in self.values]


def _decimals(number: float) -> int:
    """Up to six, as in the notebook."""
    return len(f"{number:f}".rstrip("0").partition(".")[2])


def numbers_in(prose: str) -> set[float]:
    """Every number that the text names, and so might tell the reader to try."""
    prose = DISPLAYED_FORMULA.sub(" ", prose).replace("−", "-").replace("{,}", ",")
    found = {float(number.replace(",", "")) for number in NUMBER.findall(prose)}
    for word in re.findall(r"[a-z]+", prose.lower()):
        if word in NUMBER_WORDS:
            found.add(NUMBER_WORDS.index(word))
    return found


def thinned(controls: list[Control], named: set[float]) -> list[Control]:
    """Take longer steps on the finest slider until the frames are few enough.

    A slider always keeps its ends, the still's value and the `named` values.
    """
    strides = {control.name: iter(STRIDES[1:]) for control in controls}
    whole = {control.name: control for control in controls}
    kept = {control.name: control.values for control in controls}
    can_thin = [control.name for control in controls if control.kind != "choice"]
    while can_thin and math.prod(map(len, kept.values())) > MOST_FRAMES:
        finest = max(can_thin, key=lambda name: len(kept[name]))
        stride = next(strides[finest])
        kept[finest] = _every(stride, whole[finest])
        if stride == math.inf:
            can_thin.remove(finest)
    result = []
    for control in controls:
        wanted = named.union(kept[control.name])
        values = [value for value in control.values if value in wanted]
        result.append(replace(control, values=values))
    return result


def _every(stride: float, slider: Control) -> list[float]:
    """Steps are counted from zero, so that they fall on round numbers."""
    low, high = slider.values[0], slider.values[-1]
    step = (high - low) / max(len(slider.values) - 1, 1) or 1
    kept = []
    for position, value in enumerate(slider.values, round(low / step)):
        if position % stride == 0 or value in (low, high, slider.start):
            kept.append(value)
    return kept
