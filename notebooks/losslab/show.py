"""Messages in the notebook. A symbol and words carry the meaning; colour only repeats it."""

import html
import os
import re
import sys
from typing import Any

MARKS = {"pass": ("✓", "#009e73"), "fail": ("✗", "#d55e00"), "wait": ("…", "#888888")}
IN_A_BROWSER = sys.platform == "emscripten"
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"

draws_figures = True  # the grader turns this off for a cell whose picture nobody will look at

# A widget dies with its kernel. JupyterLab then writes an error in its place, as bare text,
# and ignores the output's other forms. These rules swap such an output for the stand-in after it.
_VIEW = ".jp-OutputArea-output.lm-Panel"
_DEAD = f".jp-OutputArea-child:has(> {_VIEW}):not(:has(> {_VIEW} > *))"
_SWAP = (
    f"{_DEAD}:has(+ * .losslab-stand-in) {{display:none !important}} "
    f"{_DEAD} + * .losslab-stand-in {{display:block !important}}"
)


def inline(text: str) -> str:
    """Plain text as HTML, with `code` and line breaks."""
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", html.escape(text)).replace("\n", "<br>")


def listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def box(kind: str, body: str) -> str:
    colour = MARKS[kind][1]
    return (
        f'<div style="border-left:4px solid {colour};background-color:rgba(128,128,128,0.08);'
        f'padding:6px 12px;line-height:1.5;max-width:760px">{body}</div>'
    )


def publish(bundle: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    from IPython.display import display

    display(bundle, raw=True, metadata=metadata)


def publish_live(
    widget: Any, stand_in: str, bundle: dict[str, Any], metadata: dict[str, Any] | None = None
) -> None:
    """Display a widget, or `bundle` where none can run, or the HTML `stand_in` once it is dead."""
    # Written out, since ipywidgets 7 and 8 share no method that gives it.
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    publish({WIDGET_VIEW: view, **bundle}, metadata)
    note = box("wait", "To use the controls, run the notebook from its top down to here.")
    hidden = f'<div class="losslab-stand-in" hidden style="display:none">{note}{stand_in}</div>'
    publish({"text/html": f"<style>{_SWAP}</style>{hidden}", "text/plain": ""})


def say(kind: str, title: str, text: str) -> None:
    heading = f"{MARKS[kind][0]} {title}:"
    publish(
        {
            "text/plain": f"{heading} {text}",
            "text/html": box(kind, f"<b>{inline(heading)}</b> {inline(text)}"),
        }
    )


def report(kind: str, title: str, text: str) -> None:
    """Say how a graded item stands.

    nbgrader's Validate notices only errors, so there a failure is one.
    """
    if kind != "pass" and os.environ.get("NBGRADER_VALIDATING"):
        failure = AssertionError(f"{title}: {text}")
        failure._render_traceback_ = lambda: [str(failure)]  # type: ignore[attr-defined]
        raise failure
    say(kind, title, text)


def _is_static() -> bool:
    """Whether the notebook is being built or graded, with nobody there to use a control."""
    return bool(os.environ.get("LOSSLAB_STATIC"))


def say_missing(library: str, purpose: str) -> None:
    if not _is_static():
        how = f"Run `%pip install {library}` in a new cell, then restart the kernel."
        if IN_A_BROWSER:
            how = "It could not be fetched. Reload the page to try again."
        say("wait", "Not installed", f"{purpose} needs {library}. {how} No points depend on it.")


def widgets() -> Any:
    """ipywidgets, or None where pictures and text have to do."""
    if _is_static():
        return None
    try:
        import ipywidgets
    except ImportError:
        return None
    return ipywidgets
