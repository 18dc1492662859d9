"""The PyTorch notebook's exercises on training: the beta-NLL, the network and the loop.

Only function bodies import torch, so that the course loads where it is not installed.
"""

from functools import partial
from typing import Any

import numpy as np
from inputs import ORDINARY, Tensor, observed, spreads

from losslab.declare import Array, Exercise, Function, Inputs, Mistake
from reference.in_pytorch import (
    torch_beta_nll,
    torch_heteroscedastic_loss,
    torch_network,
    torch_train,
)


def weighted_rows(rng: np.random.Generator) -> Inputs:
    betas = (0.5, 1.0, 0.25, 0.0, 0.5, 0.8)
    for inputs, beta in zip(spreads(rng, ORDINARY, as_log_var=True), betas, strict=True):
        yield *inputs, beta


def torch_beta_nll_with_its_bug(y: Tensor, mu: Tensor, log_var: Tensor, beta: float) -> Tensor:
    """The weights are differentiated too, so the variance no longer aims at the squared miss."""
    variance = log_var.exp()
    row_losses = 0.5 * (log_var + (y - mu) ** 2 / variance)
    weights = variance**beta
    return (weights * row_losses).mean()


def detaching(part: str) -> Function:
    """The beta-NLL with the wrong part detached."""

    def wrong(y: Tensor, mu: Tensor, log_var: Tensor, beta: float) -> Tensor:
        variance = log_var.exp().detach() if part == "variance" else log_var.exp()
        row_losses = 0.5 * (log_var + (y - mu) ** 2 / variance)
        if part == "row losses":
            row_losses = row_losses.detach()
        return (variance**beta * row_losses).mean()

    return wrong


TORCH_BETA_NLL = Exercise(
    torch_beta_nll,
    weighted_rows,
    bug=torch_beta_nll_with_its_bug,
    mistakes=[
        Mistake(
            "detached_too_much",
            "the values are right, but a row's own loss has lost part of its gradient. "
            "Which one use of the variance is to be held constant?",
            detaching("variance"),
            detaching("row losses"),
        ),
        Mistake(
            "weights_dropped",
            "beta makes no difference any more. The values were right: change only the gradient.",
            lambda y, mu, log_var, beta: torch_heteroscedastic_loss(y, mu, log_var),
        ),
    ],
)


def layer_sizes(rng: np.random.Generator) -> Inputs:
    """The numbers of features and of units, and some rows to try the network on."""
    for n, d, units in [(4, 1, 3), (5, 3, 4), (6, 2, 7), (9, 4, 12)]:
        yield d, units, observed(rng.normal(0, 2, (n, d)))


def with_known_weights(torch_network: Function, d: int, units: int, x: Tensor) -> dict[str, Any]:
    """Replace the random starting weights, so that the outputs can be compared."""
    import torch

    model = torch_network(d, units)
    with torch.no_grad():
        for place, parameter in enumerate(model.parameters()):
            numbers = torch.sin(2.3 * torch.arange(parameter.numel()) + place + 1)
            parameter.copy_(numbers.reshape(parameter.shape))
        count = sum(parameter.numel() for parameter in model.parameters())
        return {"outputs": model(x), "number of parameters": count}


def network_with(d: int, units: int, between: str, after: str = "Identity") -> Any:
    """A network with these layers of `torch.nn` between its two linear ones, and after them."""
    from torch import nn

    first, second = nn.Linear(d, units), nn.Linear(units, 2)
    return nn.Sequential(first, getattr(nn, between)(), second, getattr(nn, after)())


TORCH_NETWORK = Exercise(
    torch_network,
    layer_sizes,
    use=with_known_weights,
    atol=1e-5,
    mistakes=[
        Mistake(
            "no_bend",
            "your network is a straight line, however many units it has. "
            "What stands between the two layers?",
            partial(network_with, between="Identity"),
        ),
        Mistake(
            "outputs_bent",
            "your outputs are never negative. A mean can be, and so can a log-variance.",
            partial(network_with, between="ReLU", after="ReLU"),
            partial(network_with, between="Identity", after="ReLU"),
        ),
        Mistake(
            "other_units",
            "the hidden units bend smoothly. The docstring asks for ReLU units.",
            partial(network_with, between="Tanh"),
            partial(network_with, between="Sigmoid"),
        ),
    ],
)


def training_runs(rng: np.random.Generator) -> Inputs:
    """Starting weights, features, targets, beta, a rate and a number of steps."""
    for n, d, beta, steps in [(4, 1, 0.5, 3), (6, 2, 0.0, 4), (9, 3, 1.0, 6), (15, 2, 0.5, 10)]:
        start = rng.normal(0, 0.4, 2 * d + 2)
        x, y = rng.normal(0, 1, (n, d)), rng.normal(1, 2, n)
        yield start, x, y, beta, rng.uniform(0.05, 0.2), steps


def on_a_small_model(
    torch_train: Function, start: Array, x: Array, y: Array, beta: float, rate: float, steps: int
) -> dict[str, Any]:
    """Train one linear layer with two outputs, from the starting weights that are given."""
    import torch

    model = torch.nn.Linear(x.shape[1], 2, dtype=torch.float64)
    torch.nn.utils.vector_to_parameters(torch.tensor(start), model.parameters())
    losses = torch_train(model, torch.tensor(x), torch.tensor(y), beta, rate, steps)
    weights = torch.nn.utils.parameters_to_vector(model.parameters())
    return {"losses": losses, "weights after training": weights.tolist()}


def loop_with(fault: str) -> Function:
    """The training loop, with one fault."""

    def wrong(model: Any, x: Tensor, y: Tensor, beta: float, rate: float, steps: int) -> Any:
        import torch

        kind = torch.optim.SGD if fault == "plain descent" else torch.optim.Adam
        optimiser, losses = kind(model.parameters(), lr=rate), []
        for _ in range(steps):
            if fault == "new optimiser":
                optimiser = kind(model.parameters(), lr=rate)
            if fault != "never cleared":
                optimiser.zero_grad()
            mu, log_var = model(x).split(1, dim=1) if fault == "columns" else model(x).T
            loss = torch_beta_nll(y, mu, log_var, beta)
            loss.backward()
            if fault != "no step":
                optimiser.step()
            losses.append(loss.item())
        return losses

    return wrong


TORCH_TRAIN = Exercise(
    torch_train,
    training_runs,
    use=on_a_small_model,
    rtol=1e-5,
    seconds=20,  # the first optimiser that is made loads a large part of torch
    mistakes=[
        Mistake(
            "never_cleared",
            "the first step is right and the later ones are not, as if each also followed "
            "the earlier gradients. What is in `.grad` when a step begins?",
            loop_with("never cleared"),
        ),
        Mistake(
            "new_optimiser",
            "every step is like Adam's first, so its running averages are being lost. "
            "How many optimisers do you make?",
            loop_with("new optimiser"),
        ),
        Mistake(
            "never_moves",
            "the weights do not move. "
            "Is there a step, and are the gradients there at the moment when it is taken?",
            loop_with("no step"),
        ),
        Mistake(
            "broadcast",
            "each prediction is compared with every target. "
            "Print the shapes of what you pass to the loss.",
            loop_with("columns"),
        ),
        Mistake(
            "plain_descent",
            "these are the steps of plain gradient descent. The docstring asks for Adam.",
            loop_with("plain descent"),
        ),
    ],
)
