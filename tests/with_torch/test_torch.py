"""torch in the sandbox and in declarations. `make test-torch` runs these."""

import pytest
import torch
from both_sides import inside, outside
from classroom import Classroom, code, needs_isolation
from plain_course import answer, check, course_of, model_solution

from autograder.build.verify import try_on
from autograder.course.trials import visible_trial
from losslab.checking.values import decode, encode
from losslab.declare import Exercise

pytestmark = needs_isolation
TRAINING = """
import torch
from torch import nn
torch.manual_seed(1)
x = torch.randn(64, 1, 6, 6)
data = torch.utils.data.TensorDataset(x, x.mean((1, 2, 3))[:, None])
net = nn.Sequential(nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.Flatten(), nn.Linear(32, 1))
optimiser, results = torch.optim.Adam(net.parameters(), 0.01), []
for epoch in range(5):
    for rows, wanted in torch.utils.data.DataLoader(data, 16, shuffle=True):
        optimiser.zero_grad()
        (loss := nn.functional.mse_loss(net(rows), wanted)).backward()
        optimiser.step()
    results.append(loss.item())
torch.save(net.state_dict(), "net.pt")
net.load_state_dict(torch.load("net.pt"))
"""
WEEK = '''
import torch
from torch import nn

from losslab.declare import Exercise


def nll(y, mu, log_var):
    """The mean Normal loss without its constant, as a tensor."""
    return 0.5 * (log_var + (y - mu) ** 2 / log_var.exp()).mean()


class Line(nn.Module):
    """w * x + b, with parameters w and b that start at 1 and 0."""

    def __init__(self):
        super().__init__()
        self.w, self.b = nn.Parameter(torch.ones(1)), nn.Parameter(torch.zeros(1))

    def forward(self, x):
        return self.w * x + self.b


def three(rng):
    y, mu, log_var = torch.tensor(rng.normal(size=(3, rng.integers(2, 40))), dtype=torch.float32)
    return y, mu.clone().requires_grad_(), log_var.clone().requires_grad_()


def one_step(Line, x):
    line = Line()
    line(x).square().mean().backward()
    torch.optim.SGD(line.parameters(), 0.1).step()
    return {"w": line.w, "b": line.b}


NLL = Exercise(nll, three)
LINE = Exercise(Line, lambda rng: torch.tensor(rng.normal(1, 1, 5)).float(), use=one_step)
'''
HEAD = "import torch\ndef nll(y, mu, s):\n    return "
ANSWERS = {
    "library": (HEAD + "torch.nn.functional.gaussian_nll_loss(mu, y, s.exp())", None),
    "detached": (HEAD + "0.5 * (s + (y - mu.detach()) ** 2 / s.exp()).mean()", "no_gradient"),
    "number": (HEAD + "0.5 * (s + (y - mu) ** 2 / s.exp()).mean().item()", "wrong_type"),
    "doubles": (HEAD + "0.5 * (s + (y - mu) ** 2 / s.exp()).mean().double()", "wrong_dtype"),
    "total": (HEAD + "0.5 * (s + (y - mu) ** 2 / s.exp()).sum()", "factor_n"),
}


@pytest.mark.parametrize("preload", [[], ["torch"]])
def test_a_training_loop_gives_what_it_gives_outside(tmp_path, preload):
    losses = inside(TRAINING, preload)
    assert losses == pytest.approx(outside(TRAINING, tmp_path), rel=1e-5) and losses[-1] < losses[0]


@pytest.mark.parametrize("preload", [[], ["torch"]])
def test_unseeded_draws_repeat(preload):
    draws = "import torch\nresults = torch.rand(2).tolist()"
    assert inside(draws, preload) == inside(draws, preload)


def test_a_plain_course_may_use_torch_that_the_instructor_does_not(tmp_path):
    cells = [
        code("1"),
        answer("double", "def double(x):", "return 2 * x"),
        check("test", "assert double(3) == 6"),
    ]
    room = course_of(tmp_path, cells)
    theirs = "import torch\ndef double(x): return 2 * torch.tensor(x)"
    room.hand_in("ana", {"first.ipynb": model_solution(room).write("double", theirs)}, "ps1")
    assert room.grade("ps1")["ana"]["test"]["score"] == 2


def test_a_tensor_with_gradients_may_stand_for_a_number(tmp_path):
    room = Classroom.small(tmp_path)
    room.run("build")
    theirs = "import torch\ndef value_range(y):\n"
    theirs += "    t = torch.tensor(y, requires_grad=True)\n    return t.max() - t.min()"
    room.hand_in("ana", room.handout("week09").write("value_range", theirs), "week09")
    assert room.grade("week09")["ana"]["value_range"]["status"] == "correct"


def test_tensors_cross_with_their_gradients():
    tensor = torch.tensor([[1.5, 2]], dtype=torch.bfloat16, requires_grad=True)
    tensor.grad = torch.ones_like(tensor)
    crossed = decode(encode([tensor, torch.tensor(True), torch.zeros(0, dtype=torch.int32)]))
    torch.testing.assert_close(
        crossed, [tensor, torch.tensor(True), torch.zeros(0, dtype=torch.int32)]
    )
    torch.testing.assert_close(crossed[0].grad, tensor.grad)
    assert crossed[0].requires_grad


def test_right_values_with_a_wrong_gradient_fail():
    def softmax(z):
        return z.exp() / z.exp().sum()

    trial = visible_trial(
        Exercise(softmax, lambda rng: torch.tensor(rng.normal(size=4), requires_grad=True))
    )
    assert try_on(trial, lambda z: torch.softmax(z, 0)).share == 1
    verdict = try_on(trial, lambda z: z.exp() / z.exp().sum().detach())
    assert verdict.share == 0 and "the gradient of your result for `z`" in verdict.message


def test_a_week_with_a_loss_and_a_module(tmp_path):
    room = Classroom.small(tmp_path)
    (tmp_path / "source/week09/exercises.py").write_text(WEEK)
    room.edit("source/week09/lesson.md", "%exercise value_range", "%exercise nll\n%exercise Line")
    room.edit("source/week09/lesson.md", "if ready(value_range):", "if False:")
    room.run("build")
    for name, (source, _) in ANSWERS.items():
        room.hand_in(name, room.handout("week09").write("nll", source), "week09")
    notebook = room.handout("week09")
    notebook.write("Line", notebook.cell("Line")["source"].replace("x + self.b", "x - self.b"))
    room.hand_in("module", notebook, "week09")
    graded = room.grade("week09")
    assert {name: graded[name]["nll"]["mistake"] for name in ANSWERS} == {
        name: mistake for name, (_, mistake) in ANSWERS.items()
    }
    assert [graded["library"][name]["score"] for name in ("nll", "Line")] == [2, 2]
    assert graded["module"]["Line"]["mistake"] == "sign" and graded["total"]["nll"]["line"] == 3
    assert (
        "x - self.b"
        in notebook.cell("Line")["source"].split("\n")[graded["module"]["Line"]["line"] - 1]
    )
