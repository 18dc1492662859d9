"""The PyTorch notebook's exercises. The four losses are declared here.

Only function bodies import torch, so that the course loads where it is not installed.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from inputs import ORDINARY, SIZES, TINY, Tensor, misses, observed, predicted, spreads
from training import TORCH_BETA_NLL, TORCH_NETWORK, TORCH_TRAIN

from losslab.declare import Criterion, Exercise, Inputs, Mistake
from reference.in_pytorch import (
    torch_gaussian_nll,
    torch_heteroscedastic_loss,
    torch_mse,
    torch_rmse,
)

VARIANCE_FLOOR = 1e-6  # the default `eps` of F.gaussian_nll_loss

FLOOR_HINT = (
    "ordinary spreads pass, but tiny ones do not, as if the variance had a floor. "
    "Write the formula itself, with nothing added or clamped."
)


def predictions(rng: np.random.Generator, as_column: bool = False) -> Inputs:
    for n, scale in zip(SIZES, (3, 0.2, 10, 2, 0.05, 40), strict=True):
        y = scale * rng.normal(1, 2, n)
        y_hat = y + scale * misses(rng, n)
        yield observed(y), predicted(y_hat[:, None] if as_column else y_hat)


TORCH_MSE = Exercise(
    torch_mse,
    criteria=[
        Criterion("a vector of predictions", 1, predictions),
        Criterion("a column of predictions", 1, partial(predictions, as_column=True)),
    ],
    mistakes=[
        Mistake(
            "broadcast",
            "vectors pass, but a column is compared with every target. "
            "Print the shape of your residuals.",
            lambda y, y_hat: (y - y_hat).square().mean(),
        ),
        Mistake(
            "absolute_error",
            "this is the mean absolute error. The MSE squares each miss.",
            lambda y, y_hat: (y - y_hat.flatten()).abs().mean(),
        ),
        Mistake(
            "averaged_early",
            "misses of opposite signs cancel. Square each before you average.",
            lambda y, y_hat: (y - y_hat.flatten()).mean().square(),
        ),
    ],
)

TORCH_RMSE = Exercise(
    torch_rmse,
    predictions,
    mistakes=[
        Mistake(
            "root_too_early",
            "this is the mean absolute error, since each root undoes its own square. "
            "The root comes last.",
            lambda y, y_hat: (y - y_hat).abs().mean(),
        ),
        Mistake(
            "divided_after_root",
            "your result shrinks as observations are added. The division belongs under the root.",
            lambda y, y_hat: (y - y_hat).norm() / len(y),
        ),
        Mistake(
            "halved",
            "this is half the MSE. A power is taken before a division: check your brackets.",
            lambda y, y_hat: torch_mse(y, y_hat) / 2,
        ),
    ],
)


def by_library(y: Tensor, mu: Tensor, variance: Tensor, **options: Any) -> Tensor:
    """Torch's own Normal NLL, with the arguments in the course's order."""
    from torch.nn import functional

    return functional.gaussian_nll_loss(mu, y, variance, **options)


def constant_once(y: Tensor, mu: Tensor, sigma: Tensor) -> Tensor:
    return torch_gaussian_nll(y, mu, sigma) - (len(y) - 1) * math.log(2 * math.pi) / 2


TORCH_GAUSSIAN_NLL = Exercise(
    torch_gaussian_nll,
    criteria=[
        Criterion("ordinary spreads", 3, partial(spreads, scales=ORDINARY)),
        Criterion("tiny spreads", 1, partial(spreads, scales=TINY)),
    ],
    mistakes=[
        Mistake(
            "no_constant",
            "the constant is missing. This NLL keeps it, once for each observation.",
            lambda y, mu, sigma: by_library(y, mu, sigma**2, reduction="sum", eps=0),
            lambda y, mu, sigma: by_library(y, mu, sigma**2, reduction="sum"),
        ),
        Mistake(
            "library_defaults",
            "this is a mean without the constant. The docstring asks for a sum with it.",
            lambda y, mu, sigma: by_library(y, mu, sigma**2),
        ),
        Mistake(
            "constant_once",
            "the constant counts once. Every observation brings its own.",
            constant_once,
        ),
        Mistake(
            "sigma_as_variance",
            "`sigma` is used as a variance. It is a standard deviation.",
            lambda y, mu, sigma: torch_gaussian_nll(y, mu, sigma.sqrt()),
        ),
        Mistake(
            "variance_floor",
            FLOOR_HINT,
            lambda y, mu, sigma: by_library(y, mu, sigma**2, full=True, reduction="sum"),
            lambda y, mu, sigma: torch_gaussian_nll(y, mu, (sigma**2 + VARIANCE_FLOOR) ** 0.5),
        ),
    ],
)

TORCH_HETEROSCEDASTIC_LOSS = Exercise(
    torch_heteroscedastic_loss,
    criteria=[
        Criterion("ordinary spreads", 3, partial(spreads, scales=ORDINARY, as_log_var=True)),
        Criterion("tiny spreads", 1, partial(spreads, scales=TINY, as_log_var=True)),
    ],
    mistakes=[
        Mistake(
            "log_var_as_variance",
            "`log_var` is used as the variance. It is the variance's logarithm.",
            lambda y, mu, log_var: 0.5 * (log_var.log() + (y - mu) ** 2 / log_var).mean(),
            lambda y, mu, log_var: 0.5 * (log_var + (y - mu) ** 2 / log_var).mean(),
            by_library,
        ),
        Mistake(
            "log_var_as_log_sigma",
            "`log_var` is used as the logarithm of sigma. It is that of sigma squared.",
            lambda y, mu, log_var: torch_heteroscedastic_loss(y, mu, 2 * log_var),
        ),
        Mistake(
            "exponent_sign",
            "a large variance makes a miss cost more. It should forgive it: check the exponent.",
            lambda y, mu, log_var: 0.5 * (log_var + log_var.exp() * (y - mu) ** 2).mean(),
        ),
        Mistake(
            "variance_floor",
            FLOOR_HINT,
            lambda y, mu, log_var: by_library(y, mu, log_var.exp()),
        ),
    ],
)

# All of them, in the lesson's order.
EXERCISES = [
    TORCH_MSE,
    TORCH_RMSE,
    TORCH_GAUSSIAN_NLL,
    TORCH_HETEROSCEDASTIC_LOSS,
    TORCH_BETA_NLL,
    TORCH_NETWORK,
    TORCH_TRAIN,
]
