"""The manual's links, commands and names of code are those of today's kit."""

import argparse
import ast
import re
import shlex
import tomllib

import pytest
from lessons import ROOT

from autograder.cli import parser

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
GUIDES = [ROOT / "docs/contributing.md", ROOT / "docs/architecture.md"]
FENCED_BLOCK = re.compile(r"(?ms)^ *(`{3,}).*?^ *\1$")
RELATIVE_LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
PATH_IN_THE_KIT = re.compile(r"`((?:autograder|notebooks|source|tests|scripts)/[a-z0-9_./]*)`")
NAME_IN_A_FILE = re.compile(r"`([\w.]+)` (?:in|from) `(\S+\.py)`")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def prose(page):
    return FENCED_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """What GitHub makes of the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def names_defined(statements):
    """Functions, constants and classes, and what is in a class as `Class.name`."""
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        if isinstance(statement, ast.ClassDef):
            yield from (f"{statement.name}.{name}" for name in names_defined(statement.body))
        if isinstance(statement, ast.Assign):
            yield from map(ast.unparse, statement.targets)


@each(PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in RELATIVE_LINK.findall(prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_command_that_is_shown_parses():
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    shown = re.findall(r"(?m)^ *losslab (.*)", text)
    assert len(shown) >= 15
    for line in shown:
        parser().parse_args(shlex.split(line, comments=True))


def test_every_make_target_that_is_shown_exists():
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    shown = set(re.findall(r"(?m)(?:^|`)make ([a-z-]+)", text))
    targets = set(re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text()))
    assert shown and shown <= targets


def test_the_manual_names_todays_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert f"losslab-{version}-" in (ROOT / "docs/install.md").read_text(encoding="utf-8")
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


@each(GUIDES)
def test_every_path_that_a_guide_names_exists(page):
    paths = set(PATH_IN_THE_KIT.findall(prose(page))) - {"source/.kit/base.zip"}  # only in a course
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


@each(GUIDES)
def test_every_function_that_a_guide_names_is_in_its_file(page):
    named = NAME_IN_A_FILE.findall(prose(page))
    assert named
    for name, path in named:
        module = ast.parse((ROOT / path).read_bytes())
        assert name in set(names_defined(module.body)), path


def test_the_commands_page_has_every_command_with_its_options():
    rows = (ROOT / "docs/commands.md").read_text(encoding="utf-8").splitlines()
    (commands,) = [a for a in parser()._actions if isinstance(a, argparse._SubParsersAction)]
    for name, command in commands.choices.items():
        own_rows = " ".join(row for row in rows if re.match(rf"\| `{name}\b", row))
        assert own_rows, f"docs/commands.md has no row for {name}"
        options = {option for action in command._actions for option in action.option_strings}
        listed = set(re.findall(r"(?<![\w-])--?[a-z-]+", own_rows))
        assert options - {"-h", "--help"} == listed, name
