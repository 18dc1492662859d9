"""What `autograder.adapter` assumes of nbgrader. If one of these fails, nbgrader has changed."""

import ast
import hashlib
import inspect
import re
import textwrap
from pathlib import Path

import pytest
from lessons import ROOT
from nbgrader import api, converters
from nbgrader.apps import api as app_api
from nbgrader.apps import releasefeedbackapp, validateapp
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import exchange_factory
from nbgrader.server_extensions.formgrader import apihandlers, base, handlers
from nbgrader.utils import find_all_files

from autograder import files
from autograder.adapter import formgrader, schema
from autograder.bundling.sources import files_beside
from autograder.course.folder import DEFAULT_SETTINGS, Course

# Each piece that is replaced or wrapped, with a fingerprint of the code that this was written for.
# After a change, read the new code beside ours in `adapter`, and then update the fingerprint.
PATCHED = [
    (exchange_factory, "ExchangeFactory", "2882e3ef5889"),
    (validateapp, "ValidateApp.start", "239eeb770005"),
    (api, "get_alembic_version", "3db2e6b20b2d"),
    (api, "Gradebook.notebook_submissions", "318dffcb1804"),
    (apihandlers, "AssignHandler.post", "7d1bc0279680"),
    (apihandlers, "ReleaseHandler.post", "e247bfe3eb56"),
    (apihandlers, "CollectHandler.post", "c4d9d170f3e5"),
    (apihandlers, "AutogradeHandler.post", "5692d94761f7"),
    (apihandlers, "GenerateAllFeedbackHandler.post", "0a3a33f38481"),
    (apihandlers, "GenerateFeedbackHandler.post", "2914ebb3a5d3"),
    (apihandlers, "ReleaseAllFeedbackHandler.post", "68cd9ea6a605"),
    (apihandlers, "ReleaseFeedbackHandler.post", "f735fb0790b6"),
    (apihandlers, "AssignmentCollectionHandler.get", "833288068677"),
    (apihandlers, "AssignmentHandler.get", "070b6529549f"),
    (apihandlers, "AssignmentHandler.put", "db0f24a6ba75"),
    (apihandlers, "NotebookCollectionHandler.get", "8fde698cb473"),
    (apihandlers, "SubmittedNotebookCollectionHandler.get", "3defa364ddc8"),
    (apihandlers, "SubmissionCollectionHandler.get", "801a6a270da4"),
    (apihandlers, "SubmissionHandler.get", "33db55c34792"),
    (apihandlers, "StudentCollectionHandler.get", "208e963d0fb7"),
    (apihandlers, "StudentHandler.put", "5f250b6c7d78"),
    (apihandlers, "StudentSubmissionCollectionHandler.get", "c47a26f4535e"),
    (apihandlers, "StudentNotebookSubmissionCollectionHandler.get", "bc8b8b2001f9"),
    (apihandlers, "GradeHandler.put", "85ca669a07fa"),
    (apihandlers, "CommentHandler.put", "123d583fc411"),
    (base, "BaseHandler.render", "7e28cc379595"),
    (handlers, "SubmissionHandler.get", "3e281bce9856"),
    (handlers, "SubmissionNavigationHandler._get_incorrect_submission_ids", "01155f55b8cd"),
    (app_api, "NbGraderAPI.release_feedback", "206fa024d2b2"),
    (releasefeedbackapp, "ReleaseFeedbackApp.start", "934921b8052e"),
    (converters.base, "BaseConverter.start", "ad6b12144005"),
    (converters.generate_assignment, "GenerateAssignment.start", "4e61510a310b"),
]
# Formgrader's own files, which those in `nbgrader_setup/formgrader/static` build on.
PAGE_FILES = {
    "static/js/formgrade*.js": "7cd1dbb68e9b",
    "static/js/manage_*.js": "7a02a24da510",
    "static/js/gradebook_*.js": "1eaea5937a2c",
    "templates/*.tpl": "39024158ac5c",
    "templates/formgrade/*.j2": "c99f510f27a1",
}


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def fingerprint(module, name):
    """From the file, since the objects in this process may be patched already."""
    source = inspect.getsource(module)
    node = ast.parse(source)
    for part in name.split("."):
        node = next(child for child in node.body if getattr(child, "name", "") == part)
    return digest(textwrap.dedent(ast.get_source_segment(source, node)))


@pytest.mark.parametrize(("module", "name", "expected"), PATCHED, ids=[row[1] for row in PATCHED])
def test_what_is_patched_is_as_it_was(module, name, expected):
    assert fingerprint(module, name) == expected


def test_every_replaced_handler_has_a_fingerprint():
    replaced = {f"{handler.__name__}.post" for handler in formgrader.BUTTONS}
    replaced |= {f"{handler.__name__}.{method}" for _, handler, method in formgrader.REQUESTS}
    assert replaced == {name for module, name, _ in PATCHED if module is apihandlers}


@pytest.mark.parametrize("pattern", PAGE_FILES)
def test_formgraders_pages_are_as_they_were(pattern):
    paths = sorted(Path(handlers.root_path).glob(pattern))
    assert digest("".join(path.read_text("utf-8") for path in paths)) == PAGE_FILES[pattern]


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


def test_the_files_beside_an_assignment_are_those_that_nbgrader_finds(tmp_path):
    folder = tmp_path / "source/ps1"
    kept = [".hidden.ipynb", "a.csv", "data-b.txt", "data/.keep", "data/b.txt"]
    ignored = ["ps1.ipynb", "a.pyc", "data/old.ipynb", "data/__pycache__/deep/b", "feedback/page"]
    files.fill(folder, dict.fromkeys(kept + ignored, b""))
    stock = find_all_files(str(folder), [*DEFAULT_SETTINGS["ignore"], "*.ipynb"])
    assert sorted(stock) == [str(folder / name) for name in kept]
    assert list(files_beside(Course(tmp_path), "ps1")) == kept


def test_no_other_code_reaches_nbgraders_tables():
    reaching = re.compile(
        r"nbgrader\.api|from nbgrader import .*\bapi\b"
        r"|\bschema\.(?!add_indexes|create_missing_tables)\w+"
    )
    paths = [
        path for path in (ROOT / "autograder").rglob("*.py") if reaching.search(path.read_text())
    ]
    assert {path.parent.name for path in paths} == {"adapter"}
