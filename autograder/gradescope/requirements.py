"""The libraries that grading one week needs, at the versions that are installed here."""

import importlib.metadata
from collections.abc import Iterable

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..decoding import source_text
from ..grade.bundle import Bundle
from ..grade.names import imported_modules

FOR_GRADING = ["ipython", "matplotlib", "numpy", "psutil", "pydantic", "tzdata"]
# The instructor's machine may not have these.
FOR_LINUX = {"py-landlock": "0.1.1", "pyseccomp": "0.1.2"}
LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""}


def requirements(bundle: Bundle) -> str:
    """The text of a requirements.txt."""
    providers = importlib.metadata.packages_distributions()
    wanted = list(FOR_GRADING)
    for module in _imported(bundle) - {"losslab", "autograder"}:
        wanted += providers.get(module, [])
    pins = _with_dependencies(wanted) | FOR_LINUX
    return "".join(f"{name}=={version}\n" for name, version in sorted(pins.items()))


def _imported(bundle: Bundle) -> set[str]:
    """What the notebooks and the week's files import, also through the course's own modules."""
    waiting = _code_of(bundle)
    found: set[str] = set()
    while waiting:
        for module in set(imported_modules(waiting.pop())) - found:
            found.add(module)
            file = module.replace(".", "/") + ".py"
            waiting.append(source_text(bundle.source.get(file, b"")))
    return {module.partition(".")[0] for module in found}


def _code_of(bundle: Bundle) -> list[str]:
    """The notebooks' cells, and the week's own modules."""
    code = []
    for master in bundle.masters:
        code += [cell.source for cell in master.cells if cell.kind == "code"]
    for name, data in bundle.supplies.items():
        if name.endswith(".py"):
            code.append(source_text(data))
    for name, data in bundle.source.items():
        if name.startswith(f"{bundle.week}/") and name.endswith(".py"):
            code.append(source_text(data))
    return code


def _with_dependencies(names: Iterable[str]) -> dict[str, str]:
    """Versions by name. What only Linux needs may be absent here, and is then left to pip."""
    pins: dict[str, str] = {}
    waiting = list(names)
    while waiting:
        name = canonicalize_name(waiting.pop())
        installed = next(iter(importlib.metadata.distributions(name=name)), None)
        if name in pins or installed is None:
            continue
        pins[name] = Version(installed.version).public
        for needed in map(Requirement, installed.requires or []):
            if needed.marker is None or needed.marker.evaluate(LINUX):
                waiting.append(needed.name)
    return pins
