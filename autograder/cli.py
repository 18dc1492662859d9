"""The `losslab` command. It parses and prints; the work is in the modules that `commands` calls."""

import argparse
import atexit
import gc
import os
import sys
from pathlib import Path
from typing import NoReturn

from . import commands
from .problem import Problem

ROSTER = "Moodle's grading worksheet, Canvas's gradebook, or a plain class list"


def at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def parser() -> Parser:
    top = Parser(prog="losslab", description="Build, release and grade a course on where loss functions come from.")
    group = top.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, does: str, week: str | None = None) -> argparse.ArgumentParser:
        sub = group.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")
        if week is not None:
            sub.add_argument("week", metavar="WEEK", nargs=week or None, help="such as week03")
        return sub

    sub = command("demo", "take a generated class through a week, from release to export")
    sub.add_argument("folder", metavar="DIR", nargs="?", type=Path, help="a new folder (default: demo)")
    sub.set_defaults(run=run)
    command("init", "make a course folder of your own").add_argument("folder", metavar="DIR", type=Path)
    command("lab", "open a working copy in JupyterLab", week="?")
    sub = command("build", "regenerate solutions/ and notebooks/ from source/", week="?")
    sub.add_argument("--check", action="store_true", help="change nothing, and fail if they are out of date")
    command("new", "scaffold a week that already builds", week="")
    sub = command("release", "hand a week out, through nbgrader's exchange or as a zip", week="")
    sub.add_argument("--zip", metavar="FILE", type=Path, help="write a handout in place of using the exchange")
    sub.add_argument("--solutions", action="store_true", help="with --zip: the model solutions, after the cut-off")
    sub = command("collect", "bring work in from the exchange, a folder, or a Moodle or Canvas zip", week="")
    sub.add_argument("path", metavar="PATH", nargs="?", type=Path, help="a folder or zip (default: the exchange)")
    sub.add_argument("--roster", metavar="CSV", type=Path, help=ROSTER)
    sub = command("grade", "grade what is new or stale", week="")
    sub.add_argument("--student", metavar="ID", help="only this student")
    sub.add_argument("--jobs", metavar="N", type=at_least_one, help="how many to grade at once (default: all cores)")
    sub.add_argument("--scheduler", metavar="URL", help="grade on a Dask cluster, as in tls://host:8786")
    sub.add_argument("--json", dest="as_json", action="store_true", help="print a record for each student and item")
    sub.add_argument("--force", action="store_true", help="also grade what is unchanged")
    sub.add_argument("--no-isolation", dest="isolated", action="store_false", help="let students' code run as you")
    sub = command("mark", "write marking sheets, read them back, or set a score", week="")
    sub.add_argument("--markers", metavar="NAME", nargs="+", default=["marker"], help="write a sheet for each")
    sub.add_argument("--read", metavar="CSV", nargs="+", type=Path, help="record the scores in these sheets")
    sub.add_argument("--student", metavar="ID", help="whose score to set")
    sub.add_argument("--item", metavar="NAME", help="which exercise or question (default: the week's total)")
    sub.add_argument("--score", metavar="N", type=float)
    sub.add_argument("--reason", metavar="TEXT", help="goes in the log")
    sub = command("feedback", "write a page for each student, and send it back the way the work came", week="")
    sub.add_argument("--student", metavar="ID", help="only this student")
    sub.add_argument("--no-release", dest="release", action="store_false", help="put nothing in the exchange")
    command("report", "write the class report", week="")
    sub = command("export", "write a week's grades, or the term's", week="?")
    sub.add_argument("--to", choices=["csv", "moodle", "canvas"], default="csv")
    sub.add_argument("--roster", metavar="CSV", type=Path, help=ROSTER)
    sub.add_argument("-o", "--output", metavar="FILE", type=Path, required=True)
    command("status", "show where the term stands, and the next thing to do")
    command("site", "build the public course site").add_argument("folder", metavar="DIR", type=Path)
    command("log", "show who changed which grade, and when", week="?")
    return top


def run(argv: list[str] | None) -> None:
    arguments = vars(parser().parse_args(argv))
    if name := arguments.pop("command"):
        getattr(commands, name)(**arguments)
    else:
        parser().print_help()


def main() -> None:
    # jsonschema would spend over a second on this optional grammar, for a format that no notebook uses.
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
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
    except KeyboardInterrupt:
        sys.exit("Stopped. What was finished is kept; run the command again to go on.")
