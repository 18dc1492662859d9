"""The `losslab` command. It parses; `commands` calls the work and prints."""

import argparse
import atexit
import gc
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from . import commands
from .problem import Problem, explain
from .sandbox.backends import BACK_ENDS, BEST, NONE

ROSTER = "Moodle's grading worksheet, Canvas's gradebook, or a plain class list"
OPTIONAL, REQUIRED = "?", ""  # for a command's WEEK, as argparse's `nargs`


def at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


class Parser(argparse.ArgumentParser):
    """With errors of one line, and a short way to add each kind of option."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")

    def value(self, name: str, shown_as: str, does: str | None = None, **more: Any) -> None:
        self.add_argument(*name.split(), metavar=shown_as, help=does, **more)

    def path(self, name: str, shown_as: str, does: str | None = None, **more: Any) -> None:
        self.value(name, shown_as, does, type=Path, **more)

    def switch(self, name: str, does: str, **more: Any) -> None:
        action = "store_false" if name.startswith("--no-") else "store_true"
        self.add_argument(name, action=action, help=does, **more)


def _command(group: Any, name: str, does: str, week: str | None = None) -> Parser:
    sub = group.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")
    if week is not None:
        sub.value("week", "WEEK", "such as week03", nargs=week or None)
    return sub


def _add_course_commands(group: Any) -> None:
    sub = _command(group, "demo", "take a generated class through a week, from release to export")
    sub.path("folder", "DIR", "a new folder (default: demo)", nargs="?")
    sub.set_defaults(run=run)
    sub = _command(group, "init", "make a course folder of your own")
    sub.path("folder", "DIR")
    sub.path(
        "--from", "COURSE", "take that course's weeks, and nothing of its class", dest="earlier"
    )
    sub = _command(group, "upgrade", "merge this kit's newer weeks into the course")
    sub.value("weeks", "WEEK", "also this week, though students have it", nargs="*")
    sub.switch("--diff", "change nothing, and show each line that would change")
    sub.switch("--yes", "do not ask")
    sub.switch("--undo", "take the last upgrade back, and keep what was edited since")
    _command(group, "lab", "open a working copy in JupyterLab", OPTIONAL)
    sub = _command(group, "build", "regenerate solutions/ and notebooks/ from source/", OPTIONAL)
    sub.switch("--check", "change nothing, and fail if they are out of date")
    _command(group, "new", "scaffold a week that already builds", REQUIRED)
    sub = _command(group, "release", "hand a week out, through the exchange or as a file", REQUIRED)
    sub.path("--zip", "FILE", "write a handout in place of using nbgrader's exchange")
    sub.path("--notebook", "FILE", "write it as one notebook that needs no other file")
    sub.path("--gradescope", "FILE", "write Gradescope's autograder, as a zip for staff alone")
    sub.switch("--solutions", "in either file: the model solutions, once the week is over")
    sub = _command(group, "close", "end a week by hand, so that its answers may go out", REQUIRED)
    sub.switch("--reopen", "take that back")
    sub = _command(group, "site", "build the public course site")
    sub.path("folder", "DIR")
    sub.switch("--stills", "a quick preview, whose figures do not move")


def _add_canvas_options(sub: Parser) -> None:
    does = "the course's or the assignment's address in Canvas, which is remembered"
    sub.value("--canvas", "URL", does, nargs="?", const="")
    sub.value("--assignment", "TITLE", "Canvas's title or number for the week; it is remembered")


def _add_send_command(group: Any) -> None:
    sub = _command(group, "send", "send a week's grades and feedback to Canvas, or all", OPTIONAL)
    _add_canvas_options(sub)
    sub.switch("--yes", "do not ask")
    sub.switch("--overwrite", "also replace grades that a person set in Canvas")
    sub.switch("--no-feedback", "send grades alone", dest="with_feedback")


def _add_grading_commands(group: Any) -> None:
    sub = _command(group, "enrol", "add a class list, and link the ids on each of its rows")
    sub.path("roster", "CSV", ROSTER)
    sub = _command(
        group, "collect", "bring work in from the exchange, a download or Canvas", REQUIRED
    )
    sub.path("path", "PATH", "a folder or zip (default: the exchange)", nargs="?")
    sub.path("--roster", "CSV", ROSTER)
    formats = ["folder", "moodle", "canvas", "gradescope"]
    does = "the download's format, where no sheet says it"
    sub.add_argument("--from", dest="source", choices=formats, help=does)
    _add_canvas_options(sub)
    sub = _command(group, "restore", "count a student's newest work that came in time", REQUIRED)
    sub.value("--student", "ID", "whose work", required=True)
    sub = _command(group, "grade", "grade what is new or stale", REQUIRED)
    sub.value("--student", "ID", "only this student")
    sub.value("--jobs", "N", "how many to grade at once (default: all cores)", type=at_least_one)
    sub.value("--scheduler", "URL", "grade on a Dask cluster, as in tls://host:8786")
    sub.switch("--json", "print a record for each student and item", dest="as_json")
    sub.switch("--force", "also grade what is unchanged")
    either = sub.add_mutually_exclusive_group()
    does = "how to confine students' code (default: the best way that works here)"
    either.add_argument("--isolation", choices=list(BACK_ENDS), default=BEST, help=does)
    does = "let students' code run as you"
    either.add_argument(
        "--no-isolation", action="store_const", const=NONE, dest="isolation", help=does
    )


def _add_marking_commands(group: Any) -> None:
    sub = _command(group, "mark", "write marking pages, read marks back, or set a score", REQUIRED)
    sub.value("--markers", "NAME", "a page and a sheet for each", nargs="+", default=["marker"])
    sub.path("--read", "FILE", "record the marks that pages saved, or in sheets", nargs="+")
    sub.value("--student", "ID", "whose score to set")
    sub.value("--item", "NAME", "which exercise or question (default: the week's final total)")
    sub.value("--score", "N", type=float)
    sub.switch("--clear", "in place of --score: take back the one that was set", default=None)
    sub.value("--reason", "TEXT", "goes in the log")
    sub = _command(group, "extend", "put a list of extensions into the syllabus", OPTIONAL)
    sub.path("sheet", "CSV", "columns: an id, email or name; until or days; and perhaps week")
    sub = _command(group, "group", "put a week's pairs or groups into the syllabus", REQUIRED)
    sub.path("sheet", "CSV", "columns: an id, email or name, and group")


def _add_reading_commands(group: Any) -> None:
    does = "write a page for each student, and send it back the way the work came"
    sub = _command(group, "feedback", does, REQUIRED)
    sub.value("--student", "ID", "only this student")
    sub.switch("--no-release", "put nothing in the exchange", dest="release")
    _command(group, "report", "write the class report", REQUIRED)
    sub = _command(group, "export", "write a week's grades, or the term's", OPTIONAL)
    sub.add_argument("--to", choices=["csv", "moodle", "canvas"], default="csv")
    sub.path("--roster", "CSV", ROSTER)
    sub.path("-o --output", "FILE", required=True)
    sub.value("--assignment", "TITLE", "Canvas's title or number for the week; it is remembered")
    does = "for a scale in Moodle: the lowest percentage for each of its steps"
    sub.value("--scale", "PERCENT", does, nargs="+", type=float)
    _command(group, "status", "show where the term stands, and the next thing to do")
    _command(group, "log", "show each change of a score or a total, with its reason", OPTIONAL)


def parser() -> Parser:
    about = "Build, release and grade a course on where loss functions come from."
    top = Parser(prog="losslab", description=about)
    top.switch("--version", "print the kit's version")
    group = top.add_subparsers(dest="command", metavar="COMMAND")
    _add_course_commands(group)
    _add_grading_commands(group)
    _add_marking_commands(group)
    _add_reading_commands(group)
    _add_send_command(group)
    return top


def run(argv: list[str] | None) -> None:
    """Call the function in `commands` that has the command's name, with its options by name."""
    arguments = vars(parser().parse_args(argv))
    if arguments.pop("version"):
        from .course.origin import kit_release

        print(f"losslab {kit_release()}")
    elif name := arguments.pop("command"):
        getattr(commands, name)(**arguments)
    else:
        parser().print_help()


def main() -> None:
    # jsonschema would spend over a second on this optional grammar, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Loading the libraries makes a great many objects and no garbage. Look for some less often.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        run(None)
        sys.stdout.flush()
    except Problem as problem:
        sys.exit(str(problem))
    except BrokenPipeError:  # as in `losslab log | head`
        os._exit(1)
    except OSError as error:
        sys.exit(explain(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. What was finished is kept; run the command again to go on.")
