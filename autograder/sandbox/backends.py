"""The ways to isolate students' code, by name, and the choice of one that works here."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from ..problem import Problem
from .launch import Launcher

# Best first. They are named and not imported, since each loads only on some systems.
BACK_ENDS = {
    "kernel": "launch:ConfinedLauncher",
    "user": "user:UserLauncher",
    "wasm": "wasm.launcher:WasmLauncher",
}
BEST, NONE = "best", "none"


@dataclass(frozen=True)
class Isolation:
    """What the user has asked for."""

    name: str = BEST  # or a back end's, or NONE
    private: tuple[Path, ...] = ()  # unreadable even where they lie among Python's libraries


class NoIsolation(Problem):
    """No back end that was asked for works on this machine."""


def launcher_class(name: str) -> type[Launcher]:
    return resolve_name(f"{__package__}.{BACK_ENDS[name]}")


def open_launcher(
    isolation: Isolation, preload: list[str], figures: Mapping[str, bytes]
) -> tuple[Launcher, dict[str, str]]:
    """The first back end that proves itself, and why each one before it was passed over."""
    if isolation.name == NONE:
        return Launcher(), {}
    passed_over: dict[str, str] = {}
    candidates = [isolation.name]
    if isolation.name == BEST:
        candidates = list(BACK_ENDS)
    for name in candidates:
        try:
            return _proven(launcher_class(name), isolation, preload, figures), passed_over
        except (Problem, ImportError) as problem:
            passed_over[name] = str(problem).rstrip(".")
    raise NoIsolation(_refusal(isolation, passed_over))


def _proven(
    kind: type[Launcher], isolation: Isolation, preload: list[str], figures: Mapping[str, bytes]
) -> Launcher:
    """A launcher that has passed the proof. Raises `Problem` if there can be none."""
    from .proof import prove  # slow to load, and the command line needs only the names

    why_not = kind.why_not()
    if why_not:
        raise Problem(why_not)
    launcher = kind(preload, list(isolation.private), figures)
    try:
        prove(launcher)
    except BaseException:
        launcher.close()
        raise
    return launcher


def _refusal(isolation: Isolation, passed_over: dict[str, str]) -> str:
    reasons = "".join(f"\n  {name}: {why}." for name, why in passed_over.items())
    if isolation.name != BEST:
        return (
            f"This system cannot isolate students' code in the way that was asked for.{reasons}\n"
            "Leave out --isolation to get the best way that works here."
        )
    return (
        f"This system cannot isolate students' code.{reasons}\n"
        "Mend one of these; or add --no-isolation, which lets their code do anything that you can."
    )
