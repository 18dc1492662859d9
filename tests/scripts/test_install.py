"""The Makefile's installer gets its packages from where pip would."""

import os
import subprocess
import sys

import pytest
from classroom import zipped
from lessons import ROOT

from autograder import files

WHEEL = "only_on_the_mirror-1-py3-none-any.whl"
INFO = "only_on_the_mirror-1.dist-info"
CONTENTS = {
    "only_on_the_mirror.py": b"",
    f"{INFO}/METADATA": b"Metadata-Version: 2.1\nName: only-on-the-mirror\nVersion: 1\n",
    f"{INFO}/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    f"{INFO}/RECORD": b"",
}


@pytest.mark.parametrize(
    ("in_the_file", "in_a_variable"),
    [
        ("[global]\nindex-url = {mirror}", ""),
        ("[install]\nindex-url = {mirror}\n[global]\nindex-url = {empty}", ""),
        ("[install]\nindex-url = {empty}", "{mirror}"),
    ],
)
def test_it_uses_the_mirror_that_pip_would(tmp_path, in_the_file, in_a_variable):
    links = f'<a href="{WHEEL}">{WHEEL}</a>'.encode()
    package = {"index.html": links, WHEEL: zipped(CONTENTS)}
    files.fill(tmp_path / "mirror/only-on-the-mirror", package)
    places = {name: (tmp_path / name).as_uri() for name in ("mirror", "empty")}
    (tmp_path / "pip.conf").write_text(in_the_file.format(**places))
    environment = {"PATH": os.environ["PATH"], "PIP_CONFIG_FILE": str(tmp_path / "pip.conf")}
    if in_a_variable:
        environment["PIP_INDEX_URL"] = in_a_variable.format(**places)

    install = [sys.executable, ROOT / "scripts/install.py", "--offline", "--no-cache"]
    install += ["--target", tmp_path / "installed", "only-on-the-mirror"]
    subprocess.run(install, env=environment, check=True)
    assert (tmp_path / "installed/only_on_the_mirror.py").exists()
