"""Find the notebooks to grade among whatever a student handed in. None of their code runs here."""

import functools
import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ..archive import Unsafe, members
from ..course.submitted import EXCHANGE_FILES, MAX_BYTES, MAX_FILES, NOT_WORK, TOO_LARGE
from .answers import Answer, read_answers
from .bundle import Bundle, Master, squeezed
from .dependence import Program
from .match import likeness
from .names import skeleton
from .notebook import Cell, read_cells
from .rebuild import rebuild
from .rebuilt import Notebook, RebuiltCell
from .result import Held

ENOUGH_LIKENESS, WORTH_OF_ITS_NAME = 0.5, 0.25
STRAYS_NAMED = 10
ZIPS_WITHIN_ZIPS = 2  # the depth to which zips are opened
DOCUMENTS = (".pdf", ".html", ".docx", ".zip", ".rar", ".7z", ".gz")
CODE_AND_DATA = re.compile(
    r".*(\.(ipynb|pyc?|csv|tsv|json|np[yz]|pkl|pickle|pt|pth|h5|parquet|toml|ya?ml|ini|lock|log)"
    r"|requirements\.txt)",
    re.IGNORECASE,
)
# Formgrader serves attached files, and a browser would run the scripts in a page or a drawing.
HARMLESS = re.compile(
    r".*\.(png|jpe?g|gif|webp|heic|tiff?|bmp|pdf|txt|md|rtf|docx?|odt|xlsx|pptx|zip|rar|7z|gz)",
    re.IGNORECASE,
)


@dataclass
class Work:
    """A student's version of one master."""

    master: Master
    notebook: Notebook
    beside: dict[str, bytes] = field(default_factory=dict)  # their own files, for their code
    attached: dict[str, bytes] = field(default_factory=dict)  # and for a marker

    @functools.cached_property
    def program(self) -> Program:
        return Program(self.notebook)

    @functools.cached_property
    def answers(self) -> list[Answer]:
        return read_answers(self.notebook, self.program, self.beside, self.attached)

    def file_defining(self, functions: frozenset[str]) -> str | None:
        for name, data in (self.beside | self.attached).items():
            if any(f"def {function}(".encode() in data for function in functions):
                return name
        return None


@dataclass
class Found:
    works: list[Work]  # one for each master
    beside: dict[str, bytes] = field(default_factory=dict)
    attached: dict[str, bytes] = field(default_factory=dict)  # by their names in autograded/
    notes: list[str] = field(default_factory=list)


def find(bundle: Bundle, submitted: dict[str, bytes]) -> Found:
    zips: dict[str, bytes] = {}
    theirs = {name: data for name, data in submitted.items() if _is_theirs(bundle, name)}
    everything = _unzipped(theirs, zips)
    copies, strays = _copies(bundle, everything)
    if not any(copies.values()):
        others = ", ".join(everything)[:200]
        rest = f"only {others}" if others else "and no other file"
        raise Held("; ".join(strays[:3]) or f"there is no notebook, {rest}")
    found = Found([], attached=_attached(bundle, everything))
    found.notes = [f"Not run: {stray}." for stray in strays[:STRAYS_NAMED]]
    for master in bundle.masters:
        chosen = _choose(copies[master.name], strays, found.notes)
        if chosen:
            notebook = copies[master.name][chosen]
            found.beside |= _beside(bundle, chosen, everything, zips)
        else:
            notebook = rebuild(master, [])
            found.notes.append(f"{master.name}.ipynb was not handed in.")
        found.works.append(Work(master, notebook, found.beside, found.attached))
    return found


def _is_theirs(bundle: Bundle, name: str) -> bool:
    """Whether a file is the student's, and no copy of what the handout or the exchange gave."""
    if name in EXCHANGE_FILES or name.startswith(NOT_WORK):
        return False
    return name not in bundle.supplies or name in bundle.own_files


def _unzipped(
    submitted: dict[str, bytes], zips: dict[str, bytes], depth: int = ZIPS_WITHIN_ZIPS
) -> dict[str, bytes]:
    """With each zip as a folder. The zips themselves are added to `zips`."""
    found = dict(submitted)
    for name in submitted:
        if depth == 0 or not name.lower().endswith(".zip"):
            continue
        try:
            with zipfile.ZipFile(io.BytesIO(submitted[name])) as archive:
                inside = members(archive, MAX_BYTES, MAX_FILES)
                unpacked = {f"{name}/{path}": member.read() for path, member in inside.items()}
        except Unsafe as error:
            raise Held(f"{name} was not opened: {error}") from None
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError):
            continue  # it stays a file that is not a notebook
        zips[name] = found.pop(name)
        found |= _unzipped(unpacked, zips, depth - 1)
        if len(found) > MAX_FILES or sum(map(len, found.values())) > MAX_BYTES:
            raise Held(TOO_LARGE)
    return found


def _is_notebook(name: str, data: bytes) -> bool:
    starts_like_one = re.match(rb'.{0,9}{\s*"cells"', data) is not None
    return starts_like_one or ".ipynb" in PurePosixPath(name).name.lower()


def _copies(
    bundle: Bundle, everything: dict[str, bytes]
) -> tuple[dict[str, dict[str, Notebook]], list[str]]:
    """Each master's rebuilt copies by file name, and what is wrong with other likely files."""
    copies: dict[str, dict[str, Notebook]] = {master.name: {} for master in bundle.masters}
    strays = []
    for name, data in everything.items():
        try:
            if _is_notebook(name, data):
                cells = read_cells(name, data)
                master = _master_of(bundle, name, cells)
                copies[master.name][name] = rebuild(master, cells)
            elif name.lower().endswith(DOCUMENTS):
                raise Held(f"{name} is not a notebook")
        except Held as held:
            if PurePosixPath(name).name not in bundle.supplies:
                strays.append(str(held))
    return copies, strays


def _master_of(bundle: Bundle, name: str, cells: list[Cell]) -> Master:
    best, best_fit = None, 0.0
    for master in bundle.masters:
        fit = likeness(master, cells)
        if fit < ENOUGH_LIKENESS:
            continue
        if PurePosixPath(name).stem.lower() == master.name.lower():
            fit += WORTH_OF_ITS_NAME
        if fit > best_fit:
            best, best_fit = master, fit
    if best is None:
        raise Held(
            f"{name} does not look like a notebook of {bundle.week}; it may be another week's"
        )
    return best


def _essence(cell: RebuiltCell) -> tuple[str, str]:
    """An answer without its spacing, but for the indentation that gives code its meaning."""
    return squeezed(cell.answer), skeleton(cell.answer) if cell.kind == "code" else ""


def _choose(copies: dict[str, Notebook], strays: list[str], notes: list[str]) -> str | None:
    """The copy to grade. A blank beside a file that cannot be read may not be the real work."""
    if len(copies) == 1 and not strays:
        return next(iter(copies))
    worked: dict[tuple[tuple[str, str], ...], str] = {}
    for name, notebook in copies.items():
        answers = tuple(_essence(cell) for cell in notebook if cell.answer)
        if answers:
            worked.setdefault(answers, name)
    if len(worked) > 1:
        listed = ", ".join(sorted(worked.values()))
        raise Held(f"there are different worked copies ({listed}); remove all but one")
    if not worked and strays:
        state = "the notebook is untouched" if copies else "a notebook is missing"
        raise Held(f"{state}, and {strays[0]}")
    chosen = next(iter(worked.values() or copies), None)
    if len(copies) > 1:
        notes.append(f"Graded {chosen}; the other copies are untouched or have the same answers.")
    return chosen


def _beside(
    bundle: Bundle, notebook: str, everything: dict[str, bytes], zips: dict[str, bytes]
) -> dict[str, bytes]:
    """The files as the notebook had them. A zip that lay beside it is data, and stays a zip."""
    folder = notebook[: notebook.rfind("/") + 1]
    data_zips = tuple(f"{path}/" for path in zips if not notebook.startswith(f"{path}/"))
    found = {}
    for path, data in (everything | zips).items():
        if path.startswith(data_zips) or notebook.startswith(f"{path}/"):
            continue
        name = path.removeprefix(folder)
        if path.startswith(folder) and not name.endswith(".ipynb") and _is_theirs(bundle, name):
            found[name] = data
    return found


def _attached(bundle: Bundle, everything: dict[str, bytes]) -> dict[str, bytes]:
    """Photos, documents and whatever else could hold a written answer, under safe names."""
    supplied = {PurePosixPath(name).name for name in bundle.supplies} | {*EXCHANGE_FILES}
    found: dict[str, bytes] = {}
    for path, data in sorted(everything.items()):
        name = PurePosixPath(path).name
        is_handouts = name in supplied or any(f"/{folder}" in path for folder in NOT_WORK)
        if is_handouts or CODE_AND_DATA.fullmatch(name) or _is_notebook(name, data):
            continue
        safe = re.sub(r"[^\w.-]+", "-", name)[-60:]
        if not HARMLESS.fullmatch(safe):
            safe += ".txt"
        found[f"attached/{len(found) + 1}-{safe}"] = data
    return found
