"""What `autograder.adapter` assumes of nbgrader. If one of these fails, nbgrader has changed."""

import ast
import hashlib
import inspect
import re
import textwrap

import pytest
from lessons import ROOT
from nbgrader import api, converters
from nbgrader.coursedir import CourseDirectory
from nbgrader.server_extensions.formgrader import apihandlers

from autograder.adapter import schema
from autograder.course.folder import DEFAULT_SETTINGS

# Each piece that is replaced or wrapped, with a fingerprint of the code that this was written for.
# After a change, read the new code beside `adapter/patches.py`, and then update the fingerprint.
PATCHED = [
    (api, "get_alembic_version", "3db2e6b20b2d"),
    (api, "Gradebook.notebook_submissions", "318dffcb1804"),
    (apihandlers, "GradeHandler.put", "85ca669a07fa"),
    (apihandlers, "CommentHandler.put", "123d583fc411"),
    (converters.base, "BaseConverter.start", "ad6b12144005"),
    (converters.generate_assignment, "GenerateAssignment.start", "4e61510a310b"),
]


def fingerprint(module, name):
    """From the file, since the objects in this process may be patched already."""
    source = inspect.getsource(module)
    node = ast.parse(source)
    for part in name.split("."):
        node = next(child for child in node.body if getattr(child, "name", "") == part)
    text = textwrap.dedent(ast.get_source_segment(source, node))
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@pytest.mark.parametrize(("module", "name", "expected"), PATCHED, ids=[row[1] for row in PATCHED])
def test_what_is_patched_is_as_it_was(module, name, expected):
    assert fingerprint(module, name) == expected


def test_the_tables_are_nbgraders():
    def columns(metadata):
        return {
            name: {column.name: column.type.python_type for column in table.columns}
            for name, table in metadata.tables.items()
        }

    assert columns(schema.THEIRS) == columns(api.Base.metadata)


def test_the_default_settings_are_nbgraders(tmp_path):
    stock = CourseDirectory(root=str(tmp_path))
    assert {name: getattr(stock, name) for name in DEFAULT_SETTINGS} == DEFAULT_SETTINGS
    assert stock.db_url == f"sqlite:///{tmp_path / 'gradebook.db'}"


def test_no_other_code_reaches_nbgraders_tables():
    reaching = re.compile(
        r"nbgrader\.api|from nbgrader import .*\bapi\b|\bschema\.(?!add_indexes)\w+"
    )
    paths = [
        path for path in (ROOT / "autograder").rglob("*.py") if reaching.search(path.read_text())
    ]
    assert {path.parent.name for path in paths} == {"adapter"}
