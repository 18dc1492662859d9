"""Week 7's exercise on the beta-NLL."""

from functools import partial

import numpy as np
from inputs import SIZES, predictions

from losslab.declare import Criterion, Exercise, Inputs, Mistake
from reference.calibration import beta_nll_gradients
from reference.wrong_steps import steps


def with_beta(rng: np.random.Generator, betas: tuple[float, ...]) -> Inputs:
    for (n, scale), beta in zip(SIZES, betas, strict=False):
        y, mu, sigma = predictions(rng, n, scale)
        yield y, mu, 2 * np.log(sigma), beta


# `s` is the log-variance, `r` the residual and `w` the row's weight.
gradients_with = steps(
    "y mu s beta",
    n=lambda y: len(y),
    r=lambda y, mu: y - mu,
    var=lambda s: np.exp(s),
    w=lambda beta, s: np.exp(beta * s),
    g_mu=lambda r, var, n: -r / var / n,
    g_s=lambda r, var, n: (1 - r**2 / var) / 2 / n,
    result=lambda w, g_mu, g_s: (w * g_mu, w * g_s),
)

BETA_NLL_GRADIENTS = Exercise(
    beta_nll_gradients,
    weight=0.5,
    criteria=[
        Criterion("beta = 0, the plain loss", 1, partial(with_beta, betas=(0.0, 0.0))),
        Criterion("beta between 0 and 1", 3, partial(with_beta, betas=(0.5, 0.3, 0.8))),
        Criterion("beta = 1", 1, partial(with_beta, betas=(1.0, 1.0))),
    ],
    mistakes=[
        Mistake(
            "no_weight",
            "your result is the same for every beta. Each row's gradients still need that row's "
            "weight.",
            gradients_with(w=lambda: 1),
        ),
        Mistake(
            "weight_is_sigma",
            "the weight is too mild: it is a power of the standard deviation. It should be that "
            "power of the variance.",
            gradients_with(w=lambda var, beta: var ** (beta / 2)),
        ),
        Mistake(
            "weight_squared",
            "the weight is too strong, as if the variance were squared. Is `log_var` the log of "
            "sigma or of its square?",
            gradients_with(w=lambda var, beta: var ** (2 * beta)),
        ),
        Mistake(
            "weight_inverted",
            "noisy rows get less weight from you, and they should get more. Is the weight "
            "upside down?",
            gradients_with(w=lambda var, beta: var**-beta),
            gradients_with(w=lambda var, beta: var ** (1 - beta)),
        ),
        Mistake(
            "weight_of_log",
            "the weight is a power of the log-variance, which can be negative. Leave the log "
            "scale first.",
            gradients_with(w=lambda s, beta: s**beta),
            gradients_with(w=lambda s, beta: np.exp(s**beta)),
        ),
        Mistake(
            "beta_multiplies",
            "beta acts as a factor in your result, so beta = 0 gives no gradient. It is an "
            "exponent.",
            gradients_with(w=lambda beta, var: beta * var),
            gradients_with(w=lambda beta: beta),
            gradients_with(w=lambda beta, s: beta * s),
        ),
        Mistake(
            "beta_fixed",
            "your weight does not follow the argument `beta`. With beta = 0 every weight should be "
            "1.",
            gradients_with(w=lambda var: var),
            gradients_with(w=lambda var: var**0.5),
        ),
        Mistake(
            "one_weighted",
            "only one of the two gradients is weighted. The weight multiplies the row's whole "
            "loss.",
            gradients_with(result=lambda w, g_mu, g_s: (w * g_mu, g_s)),
            gradients_with(result=lambda g_mu, w, g_s: (g_mu, w * g_s)),
        ),
        Mistake(
            "weight_differentiated",
            "the log-variance's gradient has an extra piece from the product rule. Treat "
            "the weight as a constant.",
            gradients_with(
                g_s=lambda r, var, beta, s, n: (1 - r**2 / var + beta * (s + r**2 / var)) / 2 / n
            ),
        ),
        Mistake(
            "weights_rescaled",
            "a row's weight depends on the other rows, as if you divide by a total or an "
            "average. It needs only that row's variance.",
            gradients_with(w=lambda var, beta: var**beta / np.mean(var**beta)),
            gradients_with(w=lambda var, beta: var**beta / np.sum(var**beta)),
        ),
        Mistake(
            "averaged_twice",
            "your gradients are n times too small. The given gradients hold the 1/n already.",
            gradients_with(n=lambda y: len(y) ** 2),
        ),
        Mistake(
            "mean_sign",
            "the mean's gradient has the wrong sign. When y is above the mean, raising the mean "
            "lowers the loss.",
            gradients_with(r=lambda mu, y: mu - y),
        ),
        Mistake(
            "no_half",
            "the log-variance's gradient is twice too large. The loss has a factor of one half.",
            gradients_with(g_s=lambda r, var, n: (1 - r**2 / var) / n),
        ),
        Mistake(
            "spread_gradient",
            "the log-variance's gradient is not 0 when the squared residual equals the "
            "variance. Check its square and its signs.",
            gradients_with(g_s=lambda r, var, n: (1 + r**2 / var) / 2 / n),
            gradients_with(g_s=lambda r, var, n: (1 - r / var) / 2 / n),
        ),
        Mistake(
            "wrong_variance",
            "the residual is not divided by the variance. Check how you get the variance from "
            "`log_var`.",
            gradients_with(var=lambda s: np.exp(-s)),
            gradients_with(var=lambda s: np.exp(s / 2)),
            gradients_with(var=lambda s: s),
        ),
    ],
)
