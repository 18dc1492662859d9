"""The small term's week, with two figures whose every frame can be told from its pixels."""

from small_term import LESSON, QUESTIONS, WEEK, Term

FIGURES = f"source/{WEEK}/figures.py"
MODULE = """from losslab.figures.canvas import Choice, Figure, Play, Slider, explore

COLOURS = {"red": "#ff0000", "green": "#00ff00", "blue": "#0000ff"}


def _draw_bar(length, colour):
    figure = Figure(figsize=(5, 1))
    axis = figure.add_axes((0, 0, 1, 1), xlim=(0, 10))
    axis.axvspan(0, length, color=COLOURS[colour])
    axis.axis("off")
    return figure


def bar():
    length, colour = Slider("length", 1, 4, 1, 3), Choice("colour", ["red", "blue"])
    explore(_draw_bar, 'A bar, "red" & <long>.', length=length, colour=colour)


def _draw_growth(steps):
    return _draw_bar(2 * steps, "green")


def growth():
    explore(_draw_growth, "It grows.", steps=Play("steps", 1, 3, 1, 3))
"""
CELLS = """```python
figures.bar()
```

Press play.

```python
figures.growth()
```

"""
MORE_PRACTICE = """
[[practice]]
prompt = "Is <b> a tag, and what is $2 + 2$?"
options = [
    { text = "three", misconception = "too_few", why = "One short." },
    { text = "four", correct = true, why = "Two and two." },
    { text = "five", misconception = "too_many", why = "One over." },
]

[[card]]
front = "What is $y$?"
back = "A reading."
"""


def moving_term(root):
    term = Term.start(root)
    (root / FIGURES).write_text(MODULE)
    term.edit(LESSON, "ready\n", f"ready\nfrom losslab.figures import {WEEK} as figures\n")
    term.edit(LESSON, "### Recall cards", f"{CELLS}### Recall cards")
    with (root / QUESTIONS).open("a") as questions:
        questions.write(MORE_PRACTICE)
    return term
