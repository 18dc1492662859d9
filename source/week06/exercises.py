"""Week 6's exercises: their inputs, criteria and known mistakes."""

from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake
from reference.network import (
    backward,
    beta_nll_gradients,
    calibration_curve,
    ensemble_moments,
    forward,
    restore_units,
)


def steps(arguments: str, **right: Function) -> Callable[..., Function]:
    """Make wrong functions by replacing named steps.

    A step reads the arguments and the earlier steps from `v`.
    """

    def run(wrong: dict[str, Function], *args: Any) -> Any:
        v = SimpleNamespace(**dict(zip(arguments.split(), args, strict=True)))
        vars(v).update(getattr(v, "net", {}))
        for name, step in (right | wrong).items():
            setattr(v, name, step(v))
        return v.result

    return lambda **wrong: partial(run, wrong)


def networks(rng: np.random.Generator, all_on: bool) -> Iterator[tuple[Array, dict[str, Array]]]:
    shapes = (
        [(4, 1, 3, 1.0), (6, 2, 3, 10.0)]
        if all_on
        else [(4, 1, 3, 1.0), (3, 3, 3, 0.1), (8, 2, 4, 5.0)]
    )
    for n, d, h, scale in shapes:
        x = rng.normal(0, scale, (n, d))
        net = {
            "w1": rng.normal(size=(d, h)),
            "w2": rng.normal(size=(h, 2)),
            "b2": rng.normal(size=2),
        }
        sums = x @ net["w1"]
        # A bend between two rows leaves every unit on for some rows and off for others.
        bend = sums.min(axis=0) - scale if all_on else (sums[0] + sums[1]) / 2
        yield x, net | {"b1": -bend}


def gradients_at_outputs(rng: np.random.Generator, all_on: bool) -> Inputs:
    for x, net in networks(rng, all_on):
        yield x, net, forward(x, net)[2], rng.normal(size=len(x)), rng.normal(size=len(x))


relu = partial(np.maximum, 0)
fwd = steps(
    "x net",
    a=lambda v: v.x @ v.w1 + v.b1,
    h=lambda v: relu(v.a),
    out=lambda v: v.h @ v.w2 + v.b2,
    result=lambda v: (*v.out.T, v.h),
)

FORWARD = Exercise(
    forward,
    criteria=[
        Criterion("every unit on", 1, partial(networks, all_on=True)),
        Criterion("some units off", 2, partial(networks, all_on=False)),
    ],
    mistakes=[
        Mistake(
            "no_relu",
            "some hidden values are negative, so the network is still linear. "
            "Which step switches a unit off?",
            fwd(h=lambda v: v.a),
        ),
        Mistake(
            "no_hidden_bias",
            "every unit bends at the origin. The first layer has a bias too: where does it enter?",
            fwd(a=lambda v: v.x @ v.w1),
        ),
        Mistake(
            "no_output_bias",
            "the hidden values are right and each output is off by a constant. Does each output "
            "get its own bias?",
            fwd(out=lambda v: v.h @ v.w2),
            fwd(out=lambda v: v.h @ v.w2 + v.b2[0]),
        ),
        Mistake(
            "no_biases",
            "neither bias has any effect on your result. "
            "Each layer adds one after its weighted sum.",
            fwd(a=lambda v: v.x @ v.w1, out=lambda v: v.h @ v.w2),
        ),
        Mistake(
            "bias_misplaced",
            "the first bias is added after the ReLU, so it cannot move the bend. Check your "
            "brackets.",
            fwd(h=lambda v: relu(v.x @ v.w1) + v.b1),
        ),
        Mistake(
            "bias_subtracted",
            "a bias pushes your result the wrong way. Both layers add theirs.",
            fwd(a=lambda v: v.x @ v.w1 - v.b1),
            fwd(a=lambda v: v.x @ v.w1 - v.b1, out=lambda v: v.h @ v.w2 - v.b2),
        ),
        Mistake(
            "relu_on_outputs",
            "your outputs are never negative, but a mean or a log-variance may be. Only the "
            "hidden layer bends.",
            fwd(out=lambda v: relu(v.h @ v.w2 + v.b2)),
            fwd(result=lambda v: (v.out[:, 0], relu(v.out[:, 1]), v.h)),
            fwd(h=lambda v: v.a, out=lambda v: relu(v.h @ v.w2 + v.b2)),
        ),
        Mistake(
            "other_activation",
            "the hidden values come from another function than the ReLU, which keeps a "
            "positive value as it is and turns a negative one into 0.",
            *(
                fwd(h=h)
                for h in (
                    lambda v: np.tanh(v.a),
                    lambda v: abs(v.a),
                    lambda v: np.minimum(v.a, 0),
                    lambda v: 1.0 * (v.a > 0),
                    lambda v: 1 / (1 + np.exp(-v.a)),
                    lambda v: np.clip(v.a, 0, 1),
                )
            ),
        ),
        Mistake(
            "hidden_before_relu",
            "both outputs are right, but the hidden values that you return were taken before "
            "the ReLU.",
            fwd(result=lambda v: (*v.out.T, v.a)),
        ),
        Mistake(
            "outputs_skip_relu",
            "the hidden values are right, but the outputs are made from the values before the "
            "ReLU.",
            fwd(out=lambda v: v.a @ v.w2 + v.b2),
        ),
        Mistake(
            "not_log_variance",
            "the second output has been transformed. The network's output is the log-variance "
            "already.",
            *(
                fwd(result=r)
                for r in (
                    lambda v: (v.out[:, 0], np.exp(v.out[:, 1]), v.h),
                    lambda v: (v.out[:, 0], np.exp(v.out[:, 1] / 2), v.h),
                    lambda v: (v.out[:, 0], np.log(v.out[:, 1] ** 2), v.h),
                )
            ),
        ),
        Mistake(
            "rows_for_columns",
            "your mean has 2 entries, however many rows there are. You took rows of the "
            "outputs, where each output is a column.",
            fwd(result=lambda v: (v.out[0], v.out[1], v.h)),
        ),
    ],
)

bwd = steps(
    "x net h g_mu g_s",
    g=lambda v: np.column_stack([v.g_mu, v.g_s]),
    g_h=lambda v: v.g @ v.w2.T,
    g_a=lambda v: v.g_h * (v.h > 0),
    d_w1=lambda v: v.x.T @ v.g_a,
    d_b1=lambda v: v.g_a.sum(0),
    d_w2=lambda v: v.h.T @ v.g,
    d_b2=lambda v: v.g.sum(0),
    each=lambda v: {"w1": v.d_w1, "b1": v.d_b1, "w2": v.d_w2, "b2": v.d_b2},
    result=lambda v: v.each,
)

BACKWARD = Exercise(
    backward,
    weight=1.5,
    criteria=[
        Criterion("every unit on", 1, partial(gradients_at_outputs, all_on=True)),
        Criterion("some units off", 2, partial(gradients_at_outputs, all_on=False)),
    ],
    mistakes=[
        Mistake(
            "no_gate",
            "units that are off still pass a gradient to the first layer. What is the ReLU's slope "
            "there?",
            bwd(g_a=lambda v: v.g_h),
            bwd(d_b1=lambda v: v.g_h.sum(0)),
            bwd(d_w1=lambda v: v.x.T @ v.g_h),
        ),
        Mistake(
            "gate_is_value",
            "the first layer's gradient is scaled by the hidden values. The chain rule needs the "
            "ReLU's slope, which is 0 or 1.",
            bwd(g_a=lambda v: v.g_h * v.h),
        ),
        Mistake(
            "gate_on_gradient",
            "the first layer's gradient is cut off where it is negative. What decides is "
            "whether the unit was on, whatever the gradient's sign.",
            bwd(g_a=lambda v: relu(v.g_h)),
            bwd(g_a=lambda v: relu(v.g_h) * (v.h > 0)),
        ),
        Mistake(
            "wrong_gate",
            "the gradient passes through the wrong units. "
            "It should pass exactly where the unit was on, with its bias counted.",
            bwd(g_a=lambda v: v.g_h * (v.h <= 0)),
            bwd(g_a=lambda v: v.g_h * (v.x @ v.w1 > 0)),
        ),
        Mistake(
            "other_slope",
            "the first layer uses the slope of tanh or of the sigmoid. These units are ReLUs.",
            bwd(g_a=lambda v: v.g_h * (1 - v.h**2)),
            bwd(g_a=lambda v: v.g_h * v.h * (1 - v.h)),
        ),
        Mistake(
            "one_path",
            "the first layer hears from only one output. "
            "Each hidden unit feeds both, so two paths add up.",
            bwd(g_h=lambda v: np.outer(v.g_mu, v.w2[:, 0])),
            bwd(g_h=lambda v: np.outer(v.g_s, v.w2[:, 1])),
        ),
        Mistake(
            "skips_w2",
            "the first layer's gradient does not depend on the second layer's weights. "
            "They say how much each unit matters to each output.",
            bwd(g_h=lambda v: (v.g_mu + v.g_s)[:, None]),
        ),
        Mistake(
            "averaged_twice",
            "a gradient is n times too small. The 1/n is already in the gradients that you were "
            "handed, so rows add up.",
            bwd(result=lambda v: {key: d / len(v.x) for key, d in v.each.items()}),
            bwd(d_b1=lambda v: v.g_a.mean(0), d_b2=lambda v: v.g.mean(0)),
            bwd(d_b1=lambda v: v.g_a.mean(0)),
            bwd(d_b2=lambda v: v.g.mean(0)),
            bwd(d_w1=lambda v: v.x.T @ v.g_a / len(v.x), d_w2=lambda v: v.h.T @ v.g / len(v.x)),
        ),
        Mistake(
            "bias_axis",
            "a bias gradient has the wrong shape. Each bias is shared by all rows, so add over the "
            "rows and nothing else.",
            *(
                bwd(d_b1=lambda v, a=a: v.g_a.sum(a), d_b2=lambda v, a=a: v.g.sum(a))
                for a in (1, None, ())
            ),
        ),
        Mistake(
            "w2_before_relu",
            "the gradient of `w2` uses the values before the ReLU. Which values did those "
            "weights multiply?",
            bwd(d_w2=lambda v: (v.x @ v.w1 + v.b1).T @ v.g),
        ),
        Mistake(
            "w2_from_slope",
            "the gradient of `w2` uses only whether each unit was on. Which values did those "
            "weights multiply?",
            bwd(d_w2=lambda v: (v.h > 0).T @ v.g),
        ),
        Mistake(
            "descends",
            "your result is a step of descent, or the parameters after one. "
            "Return the derivatives, and leave the step to the optimiser.",
            bwd(result=lambda v: {key: -d for key, d in v.each.items()}),
            bwd(result=lambda v: {key: v.net[key] - d for key, d in v.each.items()}),
        ),
    ],
)

SIZES = [(3, 1.0), (8, 0.05), (14, 30.0)]


def predictions(rng: np.random.Generator, n: int, scale: float) -> tuple[Array, Array, Array]:
    """Observations, means and standard deviations that roughly suit each other."""
    mu, sigma = rng.normal(2 * scale, scale, n), scale * np.exp(rng.normal(0, 0.6, n))
    return rng.normal(mu, 1.2 * sigma), mu, sigma


def with_beta(rng: np.random.Generator, betas: tuple[float, ...]) -> Inputs:
    for (n, scale), beta in zip(SIZES, betas, strict=False):
        y, mu, sigma = predictions(rng, n, scale)
        yield y, mu, 2 * np.log(sigma), beta


beta_nll = steps(
    "y mu s beta",
    n=lambda v: len(v.y),
    r=lambda v: v.y - v.mu,
    var=lambda v: np.exp(v.s),
    w=lambda v: np.exp(v.beta * v.s),
    g_mu=lambda v: -v.r / v.var / v.n,
    g_s=lambda v: (1 - v.r**2 / v.var) / 2 / v.n,
    result=lambda v: (v.w * v.g_mu, v.w * v.g_s),
)

BETA_NLL_GRADIENTS = Exercise(
    beta_nll_gradients,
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
            beta_nll(w=lambda v: 1),
        ),
        Mistake(
            "weight_is_sigma",
            "the weight is too mild: it is a power of the standard deviation. It should be that "
            "power of the variance.",
            beta_nll(w=lambda v: v.var ** (v.beta / 2)),
        ),
        Mistake(
            "weight_squared",
            "the weight is too strong, as if the variance were squared. Is `log_var` the log of "
            "sigma or of its square?",
            beta_nll(w=lambda v: v.var ** (2 * v.beta)),
        ),
        Mistake(
            "weight_inverted",
            "noisy rows get less weight from you, and they should get more. Is the weight "
            "upside down?",
            beta_nll(w=lambda v: v.var**-v.beta),
            beta_nll(w=lambda v: v.var ** (1 - v.beta)),
        ),
        Mistake(
            "weight_of_log",
            "the weight is a power of the log-variance, which can be negative. Leave the log "
            "scale first.",
            beta_nll(w=lambda v: v.s**v.beta),
            beta_nll(w=lambda v: np.exp(v.s**v.beta)),
        ),
        Mistake(
            "beta_multiplies",
            "beta acts as a factor in your result, so beta = 0 gives no gradient. It is an "
            "exponent.",
            beta_nll(w=lambda v: v.beta * v.var),
            beta_nll(w=lambda v: v.beta),
            beta_nll(w=lambda v: v.beta * v.s),
        ),
        Mistake(
            "beta_fixed",
            "your weight does not follow the argument `beta`. With beta = 0 every weight should be "
            "1.",
            beta_nll(w=lambda v: v.var),
            beta_nll(w=lambda v: v.var**0.5),
        ),
        Mistake(
            "one_weighted",
            "only one of the two gradients is weighted. The weight multiplies the row's whole "
            "loss.",
            beta_nll(result=lambda v: (v.w * v.g_mu, v.g_s)),
            beta_nll(result=lambda v: (v.g_mu, v.w * v.g_s)),
        ),
        Mistake(
            "weight_differentiated",
            "the log-variance's gradient has an extra piece from the product rule. Treat "
            "the weight as a constant.",
            beta_nll(
                g_s=lambda v: (1 - v.r**2 / v.var + v.beta * (v.s + v.r**2 / v.var)) / 2 / v.n
            ),
        ),
        Mistake(
            "weights_rescaled",
            "a row's weight depends on the other rows, as if you divide by a total or an "
            "average. It needs only that row's variance.",
            beta_nll(w=lambda v: v.var**v.beta / np.mean(v.var**v.beta)),
            beta_nll(w=lambda v: v.var**v.beta / np.sum(v.var**v.beta)),
        ),
        Mistake(
            "averaged_twice",
            "your gradients are n times too small. The given gradients hold the 1/n already.",
            beta_nll(n=lambda v: len(v.y) ** 2),
        ),
        Mistake(
            "mean_sign",
            "the mean's gradient has the wrong sign. When y is above the mean, raising the mean "
            "lowers the loss.",
            beta_nll(r=lambda v: v.mu - v.y),
        ),
        Mistake(
            "no_half",
            "the log-variance's gradient is twice too large. The loss has a factor of one half.",
            beta_nll(g_s=lambda v: (1 - v.r**2 / v.var) / v.n),
        ),
        Mistake(
            "spread_gradient",
            "the log-variance's gradient is not 0 when the squared residual equals the "
            "variance. Check its square and its signs.",
            beta_nll(g_s=lambda v: (1 + v.r**2 / v.var) / 2 / v.n),
            beta_nll(g_s=lambda v: (1 - v.r / v.var) / 2 / v.n),
        ),
        Mistake(
            "wrong_variance",
            "the residual is not divided by the variance. Check how you get the variance from "
            "`log_var`.",
            *(
                beta_nll(var=var)
                for var in (lambda v: np.exp(-v.s), lambda v: np.exp(v.s / 2), lambda v: v.s)
            ),
        ),
    ],
)


def scattered(rng: np.random.Generator, shared: bool) -> Inputs:
    for n, scale, k in [(12, 1.0, 3), (7, 0.02, 7), (90, 40.0, 9)]:
        y, mu, sigma = predictions(rng, n, scale)
        z = rng.permutation(np.linspace(0.3, 2.4, k))
        yield y, mu, np.full(n, sigma[0]) if shared else sigma, z


def on_edges(rng: np.random.Generator) -> Inputs:
    """Whole numbers and powers of two, so that every way to compare is exact."""
    for n in (6, 16):
        mu, sigma = rng.integers(-9, 10, n).astype(float), 2.0 ** rng.integers(-1, 3, n)
        yield (
            mu + sigma * np.resize([1, -2, 0.5, -1, 3, 2], n),
            mu,
            sigma,
            np.array([0.5, 1.0, 2.0]),
        )


curve = steps(
    "y mu sigma z",
    miss=lambda v: abs(v.y - v.mu),
    reach=lambda v: v.z[:, None] * v.sigma,
    inside=lambda v: v.miss <= v.reach,
    result=lambda v: v.inside.mean(1),
)

CALIBRATION_CURVE = Exercise(
    calibration_curve,
    criteria=[
        Criterion("one sigma for all rows", 1, partial(scattered, shared=True)),
        Criterion("a sigma for each row", 2, partial(scattered, shared=False)),
        Criterion("values on the edge", 1, on_edges),
    ],
    mistakes=[
        Mistake(
            "one_sided",
            "rows that miss far to one side count as inside. An interval has two ends.",
            curve(miss=lambda v: v.y - v.mu),
            curve(miss=lambda v: v.mu - v.y),
            curve(inside=lambda v: (v.y <= v.mu + v.reach) | (v.y >= v.mu - v.reach)),
        ),
        Mistake(
            "counts_outside",
            "your curve falls as the intervals widen. You are counting the rows outside.",
            curve(inside=lambda v: v.miss > v.reach),
            curve(inside=lambda v: v.miss >= v.reach),
        ),
        Mistake(
            "edge_excluded",
            "a value exactly on the edge is counted as outside. Look at your comparison.",
            curve(inside=lambda v: v.miss < v.reach),
        ),
        Mistake(
            "count",
            "your entries are counts, or counts divided by the wrong length. "
            "Each should be a fraction of the n rows.",
            curve(result=lambda v: v.inside.sum(1)),
            curve(result=lambda v: v.inside.sum(1) / len(v.z)),
        ),
        Mistake(
            "percent",
            "your entries are percentages. Return fractions from 0 to 1.",
            curve(result=lambda v: 100 * v.inside.mean(1)),
        ),
        Mistake(
            "pooled_sigma",
            "all rows are given the same interval width. Judge each row by its own sigma.",
            curve(reach=lambda v: v.z[:, None] * v.sigma.mean()),
        ),
        Mistake(
            "ignores_sigma",
            "your intervals do not depend on the predicted sigma. A multiplier counts sigmas.",
            curve(reach=lambda v: v.z[:, None]),
            curve(reach=lambda v: v.z[:, None] * np.std(v.y - v.mu)),
        ),
        Mistake(
            "ignores_mean",
            "your intervals are not centred on each row's predicted mean.",
            curve(miss=lambda v: abs(v.y)),
            curve(miss=lambda v: abs(v.y - v.y.mean())),
        ),
        Mistake(
            "units_differ",
            "the two sides of your comparison have different units. `sigma` is a standard "
            "deviation already; check each square, root and division.",
            *(curve(reach=lambda v, p=p: v.z[:, None] * v.sigma**p) for p in (2, 0.5, -1)),
            curve(miss=lambda v: (v.y - v.mu) ** 2),
        ),
        Mistake(
            "sigma_as_log",
            "`sigma` is treated as a logarithm. This function is handed the standard deviation "
            "itself.",
            *(curve(reach=lambda v, p=p: v.z[:, None] * np.exp(p * v.sigma)) for p in (0.5, 1)),
        ),
        Mistake(
            "multiplier_not_squared",
            "you compare squares, but the multiplier is left unsquared.",
            curve(reach=lambda v: v.z[:, None] ** 0.5 * v.sigma),
        ),
        Mistake(
            "wrong_width",
            "your intervals are too wide or too narrow by a fixed factor. Each reaches z sigmas to "
            "either side.",
            *(curve(reach=lambda v, f=f: f * v.z[:, None] * v.sigma) for f in (0.5, 2, 1.96)),
        ),
        Mistake(
            "wrong_axis",
            "you return an entry for each row. Average over the rows, which leaves one for each "
            "multiplier.",
            curve(result=lambda v: v.inside.mean(0)),
        ),
    ],
)


def standardised(rng: np.random.Generator, centred: bool) -> Inputs:
    for n, scale in SIZES:
        scale *= rng.uniform(1.5, 2.5)
        yield (
            rng.normal(size=n),
            rng.normal(-1, 1, n),
            0.0 if centred else scale * rng.uniform(-9, -2),
            scale,
        )


units = steps(
    "mu s centre scale",
    mean=lambda v: v.mu * v.scale + v.centre,
    log_var=lambda v: v.s + np.log(v.scale**2),
    result=lambda v: (v.mean, v.log_var),
)

RESTORE_UNITS = Exercise(
    restore_units,
    criteria=[
        Criterion("a change of scale", 1, partial(standardised, centred=True)),
        Criterion("a change of scale and centre", 2, partial(standardised, centred=False)),
    ],
    mistakes=[
        Mistake(
            "spread_unchanged",
            "the log-variance is still in standardised units. Stretching y stretches its "
            "spread too.",
            units(log_var=lambda v: v.s),
        ),
        Mistake(
            "scale_not_squared",
            "your variance grows by the scale, as a standard deviation does. By what factor "
            "does a variance grow?",
            units(log_var=lambda v: v.s + np.log(v.scale)),
        ),
        Mistake(
            "log_multiplied",
            "the log-variance is multiplied by something. It is the variance that is multiplied: "
            "what does a log make of a product?",
            *(
                units(log_var=s)
                for s in (
                    lambda v: v.s * v.scale,
                    lambda v: v.s * v.scale**2,
                    lambda v: v.s * v.scale + v.centre,
                    lambda v: v.s * 2 * np.log(v.scale),
                    lambda v: v.s * np.log(v.scale),
                )
            ),
        ),
        Mistake(
            "scale_not_logged",
            "the amount added to the log-variance is not the log of the factor by which the "
            "variance grows.",
            units(log_var=lambda v: v.s + np.log(v.scale) ** 2),
            *(
                units(log_var=s)
                for s in (
                    lambda v: v.s + v.scale,
                    lambda v: v.s + 2 * v.scale,
                    lambda v: v.s + v.scale**2,
                    lambda v: v.s + np.log(2 * v.scale),
                )
            ),
        ),
        Mistake(
            "wrong_base",
            "the log of the scale is taken in base 10 or 2. Every log here is the natural one.",
            *(
                units(log_var=lambda v, log=log: v.s + 2 * log(v.scale))
                for log in (np.log10, np.log2)
            ),
        ),
        Mistake(
            "spread_shifted",
            "your log-variance changes with the centre. Shifting y leaves its spread as it is.",
            units(log_var=lambda v: v.s + 2 * np.log(v.scale) + v.centre),
        ),
        Mistake(
            "not_log_variance",
            "the second result is a variance, a standard deviation or a log of one. Return the "
            "log of the variance.",
            *(
                units(result=r)
                for r in (
                    lambda v: (v.mean, np.exp(v.log_var)),
                    lambda v: (v.mean, np.exp(v.log_var / 2)),
                    lambda v: (v.mean, v.log_var / 2),
                )
            ),
        ),
        Mistake(
            "wrong_direction",
            "a large scale makes your result smaller. You are standardising again, where you "
            "should undo it.",
            units(log_var=lambda v: v.s - 2 * np.log(v.scale)),
            units(mean=lambda v: v.mu / v.scale + v.centre),
            units(mean=lambda v: (v.mu - v.centre) / v.scale),
            units(
                mean=lambda v: (v.mu - v.centre) / v.scale,
                log_var=lambda v: v.s - 2 * np.log(v.scale),
            ),
        ),
        Mistake(
            "wrong_order",
            "the centre gets multiplied by the scale. Undo the last step of standardising first.",
            units(mean=lambda v: (v.mu + v.centre) * v.scale),
        ),
        Mistake(
            "centre_lost",
            "a standardised mean of 0 should come back as the centre, and yours does not.",
            units(mean=lambda v: v.mu * v.scale),
            units(mean=lambda v: v.mu * v.scale - v.centre),
        ),
        Mistake(
            "mean_not_scaled",
            "the mean is not stretched by the scale. One standardised unit is how many units of y?",
            units(mean=lambda v: v.mu + v.centre),
            units(mean=lambda v: v.mu),
            units(mean=lambda v: v.mu * v.scale**2 + v.centre),
        ),
    ],
)


def members(rng: np.random.Generator, agree: bool) -> Inputs:
    for m, n, scale in [(2, 3, 1.0), (4, 4, 0.05), (5, 8, 30.0)]:
        log_vars = rng.normal(2 * np.log(scale), 1, (1 if agree else m, n))
        yield rng.normal(3 * scale, scale, (m, n)), log_vars * np.ones((m, 1))


moments = steps(
    "mus s",
    axis=lambda v: 0,
    mu=lambda v: v.mus.mean(v.axis),
    noise=lambda v: np.exp(v.s).mean(v.axis),
    doubt=lambda v: v.mus.var(v.axis),
    result=lambda v: (v.mu, v.noise, v.doubt),
)

ENSEMBLE_MOMENTS = Exercise(
    ensemble_moments,
    weight=1.5,
    criteria=[
        Criterion("networks that agree about the noise", 1, partial(members, agree=True)),
        Criterion("networks that disagree about it", 2, partial(members, agree=False)),
    ],
    mistakes=[
        Mistake(
            "wrong_axis",
            "you combine or count the inputs. "
            "Average over the networks, which leaves one entry for each input.",
            moments(doubt=lambda v: v.mus.var(0) * len(v.s) / len(v.mu)),
            moments(axis=lambda v: 1),
            moments(axis=lambda v: None),
            moments(doubt=lambda v: v.mus.var()),
            moments(doubt=lambda v: v.mus.var(1)),
        ),
        Mistake(
            "averaged_logs",
            "the aleatoric part is too small when the networks disagree about the noise. You "
            "average logs and then leave the log scale; the order matters.",
            moments(noise=lambda v: np.exp(v.s.mean(0))),
        ),
        Mistake(
            "still_a_log",
            "the aleatoric part is on the log scale and can be negative. It should be a variance.",
            moments(noise=lambda v: v.s.mean(0)),
            moments(noise=lambda v: np.log(np.exp(v.s).mean(0))),
        ),
        Mistake(
            "averaged_sigmas",
            "the aleatoric part comes from an average of standard deviations. Average the "
            "variances.",
            moments(noise=lambda v: np.exp(v.s / 2).mean(0) ** 2),
        ),
        Mistake(
            "standard_deviation",
            "a part is in the units of y, as a standard deviation is. Both should be "
            "variances, so that they can be added.",
            moments(doubt=lambda v: v.mus.std(0)),
            moments(noise=lambda v: np.exp(v.s / 2).mean(0)),
            moments(noise=lambda v: np.exp(v.s).mean(0) ** 0.5, doubt=lambda v: v.mus.std(0)),
        ),
        Mistake(
            "log_sigma",
            "the aleatoric part is made from the wrong power of each variance. "
            "The input is the log of the variance itself.",
            moments(noise=lambda v: np.exp(2 * v.s).mean(0)),
            moments(noise=lambda v: np.exp(-v.s).mean(0)),
        ),
        Mistake(
            "m_minus_1",
            "the epistemic part is too large, and most for small ensembles. Divide by m: these "
            "networks are the whole mixture.",
            moments(doubt=lambda v: v.mus.var(0, ddof=1)),
        ),
        Mistake(
            "standard_error",
            "a part shrinks as networks are added, like the variance of an average. You want the "
            "variance of one new observation.",
            moments(doubt=lambda v: v.mus.var(0) / len(v.s)),
            moments(noise=lambda v: np.exp(v.s).mean(0) / len(v.s)),
        ),
        Mistake(
            "total_for_part",
            "one of your parts holds the whole variance. Return the two apart.",
            moments(doubt=lambda v: v.mus.var(0) + v.noise),
            moments(noise=lambda v: np.exp(v.s).mean(0) + v.mus.var(0)),
        ),
        Mistake(
            "spread_of_variances",
            "the epistemic part measures disagreement about the noise. It should measure "
            "disagreement about the mean.",
            moments(doubt=lambda v: np.exp(v.s).var(0)),
            moments(doubt=lambda v: v.s.var(0)),
        ),
        Mistake(
            "not_centred",
            "the epistemic part is not 0 when all networks agree. Measure each mean from the "
            "ensemble's mean for the same input.",
            moments(doubt=lambda v: (v.mus**2).mean(0)),
            moments(doubt=lambda v: ((v.mus - v.mus.mean()) ** 2).mean(0)),
        ),
        Mistake(
            "distances_cancel",
            "the epistemic part is about 0, as distances above and below the mean cancel. "
            "Square each one before you average.",
            moments(doubt=lambda v: (v.mus - v.mu).mean(0) ** 2),
            moments(doubt=lambda v: (v.mus - v.mu).mean(0)),
        ),
        Mistake(
            "not_squared",
            "the epistemic part averages distances. A variance averages their squares.",
            moments(doubt=lambda v: abs(v.mus - v.mu).mean(0)),
        ),
    ],
)
