"""A small course in the middle of its term, and a search of every file that a site holds."""

import base64
import html
import io
import json
import re
import zipfile
from datetime import date, timedelta

from moving_week import moving_term
from small_term import SYLLABUS, WEEK

from autograder.build.leaks import answers_of
from autograder.course.week import load_week
from autograder.scaffold.make import new_week

TODAY = date.today()
BASE64 = re.compile(r"[A-Za-z0-9+/]{200,}={0,2}")
IN_THE_EXAM, IN_THE_FUTURE = "Numbats sit this exam.", "Quokkas come next month."
SEQUEL = """```python
import numpy as np

from losslab import load, progress, ready
```

## Lecture

Last week's range is yours to use.

```python
%given week09.value_range
```
"""


def mid_term(root):
    """week09 is open, and `sequel` is given its function. An exam is over; a week is to come."""
    term = moving_term(root)
    term.with_dates(due=TODAY + timedelta(days=3))
    (root / "source/sequel").mkdir()
    (root / "source/sequel/lesson.md").write_text(SEQUEL)
    with (root / SYLLABUS).open("a") as syllabus:
        syllabus.write('\n[weeks.sequel]\ntitle = "Ranges <b> & *more*"\n')
    for name, words, days in (("exam", IN_THE_EXAM, -60), ("future", IN_THE_FUTURE, 30)):
        new_week(root, name)
        term.edit(f"source/{name}/lesson.md", "## Lecture\n", f"## Lecture\n\n{words}\n")
        term.edit(f"source/reference/{name}.py", "np.max(y) - np.min(y)", "np.ptp(y, axis=0)")
        term.set("release", TODAY + timedelta(days=days), name)
    term.set("diagnoses", "false", "exam")
    return term


def secrets_of(root, weeks=(WEEK, "exam")):
    secrets = ["hidden_check", "BEGIN SOLUTION", "BEGIN HIDDEN TESTS"]
    for name in weeks:
        for telltales in answers_of(load_week(root, name)).values():
            secrets += telltales
    return secrets


def _strings(value):
    if isinstance(value, dict):
        return "\n".join(map(_strings, value.values()))
    if isinstance(value, list):
        return "".join(map(_strings, value))
    return str(value)


def _texts(name, data, seen):
    """A file as it is and as it is read, and whatever is zipped or in base64 inside it."""
    if data in seen:
        return
    seen.add(data)
    if data.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                yield from _texts(member, archive.read(member), seen)
        return
    text = data.decode(errors="ignore")
    for blob in BASE64.findall(text):
        if len(blob) % 4 == 0:
            yield from _texts("base64", base64.b64decode(blob), seen)
    yield from _readings(name, text)


def _readings(name, text):
    if name.endswith(".ipynb"):
        text = _strings(json.loads(text))
    text = BASE64.sub("", text)
    yield text
    if name.endswith(".html"):
        yield html.unescape(re.sub(r"<[^>]*>", "", text))
    elif name.endswith((".js", ".json")):
        yield text.replace("\\n", "").replace('\\"', '"')


def _bare(text):
    return re.sub(r",(?=[)\]}])", "", "".join(text.split()))


def found_in(site, secrets):
    """Pairs of a file of the site and a secret inside it. Equal contents are searched once."""
    found, seen, wanted = set(), set(), {_bare(secret) for secret in secrets}
    for path in sorted(site.rglob("*")):
        if path.is_file():
            name = path.relative_to(site).as_posix()
            for text in _texts(name, path.read_bytes(), seen):
                bare = _bare(text)
                found |= {(name, secret) for secret in wanted if secret in bare}
    return found
