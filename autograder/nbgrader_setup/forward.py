"""Make one of nbgrader's converters run a `losslab` command. Its hooks would not do: it swallows what they raise."""

import subprocess
import sys
from pathlib import Path

from nbgrader.converters import BaseConverter, NbGraderException

from ..course.syllabus import FILE


def forward(converter: type[BaseConverter], *command: str) -> None:
    stock = converter.start

    def start(self: BaseConverter) -> None:
        course = self.coursedir
        if not Path(course.root, FILE).exists():  # one Jupyter server can serve other courses too
            stock(self)
            return
        arguments = [sys.executable, "-P", "-m", "autograder", *command, course.assignment_id]
        if command[0] != "build" and course.student_id != "*":
            arguments.append(f"--student={course.student_id}")
        if command[0] == "grade" and self.force:
            arguments.append("--force")
        ran = subprocess.run(arguments, cwd=course.root, capture_output=True, text=True, check=False)
        if ran.returncode:
            cause = ran.stderr.strip().rpartition("\n")[2]
            self.log.error(cause)
            raise NbGraderException(cause)
        self.log.info(ran.stdout.strip())

    converter.start = start
