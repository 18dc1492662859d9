"""The PyTorch notebook: its references against numpy's and torch's, and what its lesson claims."""

import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
import torch
from lessons import ROOT, printed, week
from torch.nn import functional as F

from losslab import load
from reference import calibration, in_pytorch, losses, network, spread
from reference.in_pytorch import (
    torch_beta_nll,
    torch_gaussian_nll,
    torch_heteroscedastic_loss,
    torch_mse,
    torch_network,
    torch_rmse,
    torch_train,
)

approx = pytest.approx
EXERCISES = week("pytorch").exercises


def tensors(*arrays):
    return [torch.tensor(array, dtype=torch.float64, requires_grad=True) for array in arrays]


def gradients(loss, *inputs):
    return np.array([gradient.numpy() for gradient in torch.autograd.grad(loss, inputs)])


def same(ours, theirs, *inputs):
    """In value and in gradient."""
    assert ours.item() == approx(theirs.item())
    assert gradients(ours, *inputs) == approx(gradients(theirs, *inputs))


def test_loading_the_week_does_not_import_torch():
    script = (
        "import sys; from lessons import figures_of, week\n"
        "week('pytorch'); figures_of('pytorch'); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT / "tests/helpers", check=True)


@pytest.mark.parametrize("seed", range(3))
def test_the_four_losses_match_the_course_and_the_library(seed):
    arrays = np.random.default_rng(seed).normal(size=(3, 7))
    y, mu, log_var, sigma = tensors(*arrays, np.exp(arrays[2] / 2))
    assert torch_mse(y, mu[:, None]).item() == approx(losses.mse(*arrays[:2]))
    assert torch_rmse(y, mu).item() == approx(losses.rmse(*arrays[:2]))
    nll = losses.gaussian_nll(*arrays[:2], sigma.tolist())
    assert torch_gaussian_nll(y, mu, sigma).item() == approx(nll)
    loss = torch_heteroscedastic_loss(y, mu, log_var)
    assert loss.item() == approx(losses.heteroscedastic_loss(*arrays))
    by_hand = np.array([spread.grad_mu(*arrays), spread.grad_log_var(*arrays)])
    assert gradients(loss, mu, log_var) == approx(by_hand)

    same(torch_mse(y, mu), F.mse_loss(mu, y), mu)
    same(7 * torch_mse(y, mu), F.mse_loss(mu, y, reduction="sum"), mu)
    same(torch_mse(y, mu), F.mse_loss(mu, y, reduction="none").sum() / 7, mu)
    same(torch_rmse(y, mu), F.mse_loss(mu, y).sqrt(), mu)
    for theirs in (
        F.gaussian_nll_loss(mu, y, sigma**2, full=True, reduction="sum"),
        -torch.distributions.Normal(mu, sigma).log_prob(y).sum(),
    ):
        same(torch_gaussian_nll(y, mu, sigma), theirs, mu, sigma)
    theirs = F.gaussian_nll_loss(mu, y, log_var.exp())
    same(torch_heteroscedastic_loss(y, mu, log_var), theirs, mu, log_var)


@pytest.mark.parametrize("beta", [0, 0.5, 1])
def test_autograd_agrees_with_the_backward_pass_written_by_hand(beta):
    torch.manual_seed(0)
    model, x, y = torch_network(3, 5).double(), torch.randn(9, 3).double(), torch.randn(9).double()
    torch_beta_nll(y, *model(x).T, beta).backward()
    parameters = dict(zip(["w1", "b1", "w2", "b2"], model.parameters(), strict=True))
    net = {name: parameter.detach().numpy().T for name, parameter in parameters.items()}
    mu, log_var, hidden = network.forward(x.numpy(), net)
    slopes = calibration.beta_nll_gradients(y.numpy(), mu, log_var, beta)
    for name, by_hand in network.backward(x.numpy(), net, hidden, *slopes).items():
        assert parameters[name].grad.numpy() == approx(by_hand.T)


def test_the_traps():
    y = torch.tensor([5.0, 7.0, 23.0])
    column = y[:, None].clone().requires_grad_()
    with pytest.warns(UserWarning, match="broadcasting"):
        loss = F.mse_loss(column, y)
    assert loss.item() == approx(2 * y.numpy().var())
    assert gradients(loss, column).ravel() == approx(2 / 3 * (y - y.mean()).numpy())
    assert F.mse_loss(torch.ones(4, 3), torch.zeros(4, 3)) == 1
    assert np.isnan(gradients(F.mse_loss(column, y[:, None]).sqrt(), column)).all()
    with pytest.raises(ValueError, match="negative"):
        F.gaussian_nll_loss(y, y, torch.tensor([1.0, -0.1, 1.0]))
    assert F.gaussian_nll_loss(y, y, torch.full((3,), 1e-12)).item() == approx(np.log(1e-6) / 2)
    with pytest.raises(RuntimeError, match="dtype"):
        torch.nn.Linear(1, 1)(torch.tensor(np.ones((2, 1))))
    with pytest.raises(TypeError):
        torch.log(2.0)
    with pytest.raises(RuntimeError, match="detach"):
        np.log(column)


@pytest.mark.parametrize("rate", [0.01, 0.001])
def test_gradients_that_are_never_cleared_swing_as_far_at_any_small_rate(rate):
    x, y = torch.tensor([1.0, 2.0, 5.0]), torch.tensor([5.0, 7.0, 23.0])
    w = torch.zeros(1, requires_grad=True)
    descent, path = torch.optim.SGD([w], lr=rate), []
    for _ in range(200):
        loss = torch_mse(y, w * x)
        loss.backward()
        descent.step()
        path.append(loss.item())
    assert min(path[100:]) < 0.05 * path[0] and max(path[100:]) == approx(path[0], rel=0.1)


def test_what_the_solution_prints():
    slope, intercept = np.polyfit([1, 2, 5], [5, 7, 23], 1)
    for text in (
        "-30.0\n-60.0\n-90.0",
        f"{slope:.2f} minutes per km, and an intercept of {intercept:.2f}",
        "beta 1.0: the gradient for the log-variance has size 0.000",
    ):
        assert text in printed("pytorch")


def on_the_crash(seed, units=200):
    """The held-out NLL that is saved against one sigma, the coverage, and two sigmas in g."""
    time, y = (torch.tensor(column).float() for column in load("motorcycle").values())
    held = torch.arange(133) % 3 == 1
    x, scale = ((time - time[~held].mean()) / time[~held].std())[:, None], y[~held].std()
    y = (y - y[~held].mean()) / scale
    torch.manual_seed(seed)
    model = torch_network(1, units)
    torch_train(model, x[~held], y[~held], 0.5, 0.003, 600)
    mu, log_var = model(x).detach().T
    sigma = torch.exp(log_var / 2)
    one, own = (
        -torch.distributions.Normal(mu[held], width).log_prob(y[held]).mean()
        for width in (torch_rmse(y[held], mu[held]), sigma[held])
    )
    inside = (abs(y - mu) < 2 * sigma)[held].float().mean()
    early, late = sigma[time < 13].mean(), sigma[(time > 20) & (time < 40)].mean()
    return one - own, inside, scale * early, scale * late


def test_on_most_seeds_the_network_gains_by_knowing_its_spread():
    gain, inside, early, late = np.array([on_the_crash(seed) for seed in range(10)]).T
    assert np.median(gain) == approx(0.25, abs=0.04) and np.mean(gain > 0) >= 0.8
    assert inside.min() > 0.8 and early.max() < 5 and late.min() > 20


def test_a_small_network_sometimes_misses_the_quiet_start():
    early = [on_the_crash(seed, units=50)[2] for seed in range(10)]
    assert max(early) > 10 > np.median(early)


def test_without_detach_the_values_stay_and_the_quiet_start_gets_a_wide_band():
    bug, inputs = EXERCISES["torch_beta_nll"].bug, torch.randn(3, 6)
    assert bug(*inputs, 0.5) == torch_beta_nll(*inputs, 0.5)
    with mock.patch.object(in_pytorch, "torch_beta_nll", bug):
        assert min(on_the_crash(seed)[2] for seed in range(3)) > 15
