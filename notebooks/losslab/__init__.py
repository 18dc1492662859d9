"""What a losslab notebook imports: checks, questions and data. It holds no answers."""

from .answers import check_answer
from .checks import check, ready
from .datasets import load
from .last_cell import progress
from .quiz import practice
from .watch import start_watching

__all__ = ["check", "check_answer", "load", "practice", "progress", "ready"]

start_watching()
