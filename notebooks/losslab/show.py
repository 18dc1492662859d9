"""Messages in the notebook. A symbol and words carry the meaning; colour only repeats it."""

import html
import os
import re
from typing import Any

MARKS = {"pass": ("✓", "#009e73"), "fail": ("✗", "#d55e00"), "wait": ("…", "#888888")}


def inline(text: str) -> str:
    """Plain text as HTML, with `code` and line breaks."""
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", html.escape(text)).replace("\n", "<br>")


def box(kind: str, body: str) -> str:
    colour = MARKS[kind][1]
    return (
        f'<div style="border-left:4px solid {colour};background-color:rgba(128,128,128,0.08);'
        f'padding:6px 12px;line-height:1.5;max-width:760px">{body}</div>'
    )


def publish(bundle: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    from IPython.display import display

    display(bundle, raw=True, metadata=metadata)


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


def widgets() -> Any:
    """ipywidgets, or None where pictures and text have to do."""
    if os.environ.get("LOSSLAB_STATIC"):
        return None
    try:
        import ipywidgets
    except ImportError:
        return None
    return ipywidgets
