"""Ordinary nbgrader assignments, each with a generated class."""

import json
import random
from pathlib import Path
from typing import Any

from harness import timed

from autograder import files
from autograder.demo.students import names

SHARE_WRONG = 0.25  # of the answers
# Each course has a set-up cell, and functions: a name, a right body, a wrong one, and a test.
Function = tuple[str, str, str, str]
NUMPY: list[Function] = [
    ("total", "np.sum(x)", "np.max(x)", "== 9"),
    ("average", "np.mean(x)", "np.median(x)", "== 3"),
    ("largest", "np.max(x)", "x[0]", "== 6"),
    ("spread", "np.ptp(x)", "np.max(x)", "== 5"),
    ("squares", "np.sum(x**2)", "np.sum(x)**2", "== 41"),
    ("product", "np.prod(x)", "np.sum(x)", "== 12"),
]
SKLEARN_SET_UP = """import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
x, y = load_iris(return_X_y=True)"""
SKLEARN: list[Function] = [
    ("scaled", "StandardScaler().fit_transform(x)", "x - x.mean(0)", ".std().round(6) == 1"),
    ("ridge", "Ridge(1).fit(x, y).score(x, y)", "Ridge(1000).fit(x, y).score(x, y)", "> 0.9"),
    ("clusters", "KMeans(3).fit(x).labels_", "KMeans(2).fit(x).labels_", ".max() == 2"),
    ("logistic", "LogisticRegression(max_iter=200).fit(x, y).score(x, y)", "0.5", "> 0.9"),
    ("neighbours", "cross_val_score(KNeighborsClassifier(), x, y)", "np.ones(3)", ".size == 5"),
]
TORCH_SET_UP = """import torch
from torch import nn
torch.manual_seed(0)
x = torch.randn(128, 4)
y = x.sum(1, keepdim=True)
def train(net, rate):
    optimiser = torch.optim.Adam(net.parameters(), rate)
    for _ in range(200):
        optimiser.zero_grad()
        (loss := nn.functional.mse_loss(net(x), y)).backward()
        optimiser.step()
    return loss.item()"""
NETWORK = "nn.Sequential(nn.Linear(4, 32), nn.ReLU(), nn.Linear(32, 1))"
TORCH: list[Function] = [
    ("shares", "torch.softmax(x, 1)", "torch.softmax(x, 0)", ".sum().round() == 128"),
    ("gradient", "torch.func.grad(torch.sum)(x)", "x", ".mean() == 1"),
    ("line", "train(nn.Linear(4, 1), 0.1)", "train(nn.Linear(4, 1), 1e-5)", "< 0.01"),
    ("network", f"train({NETWORK}, 0.03)", f"train({NETWORK}, 1e-5)", "< 0.1"),
]
COURSES = {
    "plain": ("import numpy as np\nx = np.array([1, 2, 6])", NUMPY),
    "sklearn": (SKLEARN_SET_UP, SKLEARN),
    "torch": (TORCH_SET_UP, TORCH),
}


def _cell(source: str, **role: Any) -> dict[str, Any]:
    flags = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    metadata = {"nbgrader": flags | role} if role else {}
    return {
        "cell_type": "code",
        "source": source,
        "metadata": metadata,
        "outputs": [],
        "execution_count": None,
    }


def _notebook(course: str, bodies: list[str]) -> bytes:
    set_up, functions = COURSES[course]
    cells = [_cell(set_up)]
    for (name, _, _, test), body in zip(functions, bodies, strict=True):
        cells.append(_cell(f"def {name}(x):\n    return {body}", grade_id=name, solution=True))
        graded = {"grade_id": f"test_{name}", "grade": True, "locked": True, "points": 1}
        cells.append(_cell(f"assert {name}(x) {test}", **graded))
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    return json.dumps(
        {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    ).encode()


def plain_class(root: Path, course: str, count: int) -> dict[str, bytes]:
    """The assignment as nbgrader's tools make it."""
    functions, rng = COURSES[course][1], random.Random(0)
    solution = _notebook(course, [right for _, right, _, _ in functions])
    files.write(root / "source" / course / f"{course}.ipynb", solution)
    files.write(root / "nbgrader_config.py", "c = get_config()\n")
    timed((root, ["nbgrader", "generate_assignment", course]))
    work = {}
    for name in names(count):
        bodies = [
            wrong if rng.random() < SHARE_WRONG else right for _, right, wrong, _ in functions
        ]
        work[name] = _notebook(course, [f"{body}  # {name}" for body in bodies])
    return work
