"""Week 5's lab: its inputs, criteria and known mistakes."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from losslab import load
from losslab.declare import Array, Criterion, Exercise, Function, Inputs, Mistake, WithTruth
from reference.spread import budget_model, fit_heteroscedastic, grad_log_var, grad_mu


def problems(
    rng: Generator, sizes_and_steps: list[tuple[int, int]], u_is_zero: bool = False
) -> Inputs:
    """Bounded inputs and modest rates, so that descent is stable and rounding cannot grow."""
    for n, steps in sizes_and_steps:
        x, u = rng.uniform(-1, 2, n), rng.uniform(-1.5, 1, n)
        noise = rng.choice([-1, 1], n) * rng.uniform(0.6, 1.6, n) * np.exp(0.4 * u)
        y = 0.8 * x + 0.5 + noise
        if u_is_zero:
            u = np.zeros(n)
        yield x, u, y, rng.uniform(0.03, 0.09), steps


def descent_with(
    start: tuple[float, ...] = (0, 0, 0, 0),
    log_var: Function = lambda x, u, v, c: v * u + c,
    by_mu: Function = grad_mu,
    gradients: Function = lambda g, h: (g, g, h, h),
    inputs: Function = lambda x, u: (x, 1, u, 1),
    factors: Function = lambda n: (1, 1, 1, 1),
    turns: tuple[str, ...] = ("wbvc",),
) -> Function:
    """Descent, with steps that a mistake can replace. Each group of four is for w, b, v and c.

    A parameter's slope is the sum of its gradient times its input, and its step is multiplied by
    its factor. g is the gradient by mu, and h by the log-variance.
    The parameters of one turn move together, before the gradients of the next are worked out.
    """

    def descend(x: Array, u: Array, y: Array, rate: float, steps: int) -> tuple[float, ...]:
        parameters = np.array(start, dtype=float)
        for moving in steps * turns:
            w, b, v, c = parameters
            mu, s = w * x + b, log_var(x, u, v, c)
            by_output = gradients(by_mu(y, mu, s), grad_log_var(y, mu, s))
            for i, name in enumerate("wbvc"):
                if name in moving:
                    slope = np.sum(by_output[i] * inputs(x, u)[i])
                    parameters[i] -= rate * slope * factors(len(y))[i]
        return tuple(parameters)

    return descend


def steps_times(*factors: float) -> Function:
    """Descent in which the steps of w, b, v and c are multiplied by these."""
    return descent_with(factors=lambda n: factors)


def run_at(settings: Function) -> Function:
    """The right descent, at the rate and for the steps that `settings(rate, steps)` gives."""
    return lambda x, u, y, rate, steps: fit_heteroscedastic(x, u, y, *settings(rate, steps))


FIT_HETEROSCEDASTIC = Exercise(
    fit_heteroscedastic,
    criteria=[
        Criterion("many steps", 2, partial(problems, sizes_and_steps=[(6, 3), (15, 5), (50, 10)])),
        Criterion("a single step", 1, partial(problems, sizes_and_steps=[(5, 1), (9, 1)])),
        Criterion(
            "one shared variance, with u all zero",
            1,
            partial(problems, sizes_and_steps=[(8, 3), (30, 5)], u_is_zero=True),
        ),
    ],
    weight=0.5,
    atol=1e-9,
    mistakes=[
        Mistake(
            "ascent",
            "some parameters climb the loss. Step against the gradient.",
            steps_times(-1, -1, -1, -1),
            steps_times(1, 1, -1, -1),
        ),
        Mistake(
            "not_updated",
            "a parameter is still 0 at the end. All four need an update in every step.",
            steps_times(1, 1, 0, 0),
            steps_times(1, 0, 1, 0),
            steps_times(0, 1, 1, 1),
            steps_times(1, 0, 1, 1),
            steps_times(1, 1, 0, 1),
            steps_times(1, 1, 1, 0),
        ),
        Mistake(
            "step_doubled",
            "some steps are twice too large. Your gradient functions already hold every constant.",
            steps_times(2, 2, 2, 2),
            steps_times(1, 1, 2, 2),
            steps_times(2, 2, 1, 1),
        ),
        Mistake(
            "chain_rule",
            "a gradient meets the wrong input, or none. "
            "How far does each output move with each parameter?",
            descent_with(inputs=lambda x, u: (x, 1, x, 1)),
            descent_with(inputs=lambda x, u: (1, 1, 1, 1)),
            descent_with(inputs=lambda x, u: (x, 1, 1, 1)),
            descent_with(inputs=lambda x, u: (x, x, u, u)),
            descent_with(inputs=lambda x, u: (1, x, 1, u)),
        ),
        Mistake(
            "updated_in_turn",
            "some parameters move before the others' gradients are found. "
            "Find all four, then move.",
            descent_with(turns=("wb", "vc")),
            descent_with(turns=("w", "b", "v", "c")),
        ),
        Mistake(
            "wrong_start",
            "the parameters do not all start at 0. Check the lines above your loop.",
            descent_with(start=(1, 1, 1, 1)),
            descent_with(start=(0, 0, 0, 1)),
            descent_with(start=(1, 0, 1, 0)),
        ),
        Mistake(
            "variance_passed",
            "the gradients are handed a variance, and they expect its log. "
            "Pass the line's own output.",
            descent_with(log_var=lambda x, u, v, c: np.exp(v * u + c)),
        ),
        Mistake(
            "mean_unweighted",
            "the mean's steps ignore the variance. Use this week's gradient for them.",
            descent_with(by_mu=lambda y, mu, s: grad_mu(y, mu, 0 * s)),
        ),
        Mistake(
            "wrong_gradient",
            "a line is moved by the other output's gradient. Each line has its own.",
            descent_with(gradients=lambda g, h: (g, g, g, g)),
            descent_with(gradients=lambda g, h: (h, h, g, g)),
            descent_with(gradients=lambda g, h: (g, g, h, g)),
            descent_with(gradients=lambda g, h: (g, g, g, h)),
        ),
        Mistake(
            "reversed_residual",
            "the mean moves away from the data. "
            "Check its sign, and the order of `y` and `mu` in calls.",
            steps_times(-1, -1, 1, 1),
        ),
        Mistake(
            "averaged_twice",
            "some steps are n times too small. "
            "Your gradients carry the 1/n, so how do entries combine?",
            descent_with(factors=lambda n: (1 / n, 1 / n, 1 / n, 1 / n)),
            descent_with(factors=lambda n: (1, 1 / n, 1, 1 / n)),
            descent_with(factors=lambda n: (1 / n, 1, 1 / n, 1)),
        ),
        Mistake(
            "wrong_input",
            "a line is built on the wrong input. "
            "The mean reads `x` and the log-variance reads `u`.",
            lambda x, u, y, rate, steps: fit_heteroscedastic(x, x, y, rate, steps),
            lambda x, u, y, rate, steps: fit_heteroscedastic(u, x, y, rate, steps),
            descent_with(log_var=lambda x, u, v, c: v * x + c),
        ),
        Mistake(
            "not_averaged",
            "the steps are n times too large. The loss is a mean: has the 1/n been lost?",
            descent_with(factors=lambda n: (n, n, n, n)),
        ),
        Mistake(
            "step_count",
            "it makes the wrong number of updates. "
            "Check your `range`, and that `return` is after the loop.",
            run_at(lambda rate, steps: (rate, 1)),
            run_at(lambda rate, steps: (rate, steps - 1)),
            run_at(lambda rate, steps: (rate, steps + 1)),
        ),
        Mistake(
            "ignores_rate",
            "the steps do not depend on `rate`. Each should be in proportion to it.",
            run_at(lambda rate, steps: (1, steps)),
            run_at(lambda rate, steps: (0.1, steps)),
            run_at(lambda rate, steps: (0.01, steps)),
        ),
        Mistake(
            "stale_gradients",
            "every step is the same as the first. "
            "Work out predictions and gradients inside the loop.",
            run_at(lambda rate, steps: (rate * steps, 1)),
        ),
    ],
)


def two_splits(rng: Generator) -> Inputs:
    """Fixed rows, so that the notebook's check and the grade cannot differ."""
    engel = load("engel")
    income, food = engel["income_francs"], engel["food_francs"]
    for seed, factor, goal in [(2, 1.0, 5.9), (3, 0.5, 5.2)]:
        train, test = np.split(np.random.default_rng(seed).permutation(len(food)), [118])
        new_income = np.append(income[test], np.arange(500, 8001, 100))
        bills = factor * food
        yield WithTruth((income[train], bills[train], new_income), (bills[test], goal))


def judge_budgets(result: Any, args: Any, truth: Any) -> tuple[str, str] | None:
    from statistics import NormalDist

    bills, goal = truth
    mu, log_var = result
    sigma = np.exp(log_var) ** 0.5
    incomes = args[2]  # those of the held-out households, and then a grid from 500 to 8,000
    nll = np.inf
    if np.all((sigma > 1e-100) & (sigma < 1e100)):
        nll = -np.log([NormalDist(mu[i], sigma[i]).pdf(y) for i, y in enumerate(bills)]).mean()
    if nll > goal and goal < 5.9:
        return "does_not_learn", (
            f"on the split with halved bills, its mean NLL is {nll:.3f}, and the goal is {goal}. "
            "Does every number in your model come from the households that it is given?"
        )
    if nll > 7:
        return "wrong_units", (
            "its held-out NLL is far worse than that of one shared variance. "
            "Are both outputs for spending in francs, and is the second a log-variance?"
        )
    if nll > goal:
        return "spread_fits_poorly", (
            f"its held-out mean NLL is {nll:.3f}, and the goal is {goal}. "
            "Is every input of the descent standardised, and has it settled? "
            "Draw its sigma over the sizes of the residuals."
        )
    for i in range(len(bills), len(mu)):
        income, reach = incomes[i], 1.96 * sigma[i]
        if not reach <= mu[i] <= income - reach:
            return "unbelievable", (
                f"at an income of {income:,.0f} francs, its interval is {mu[i]:,.0f} give or take "
                f"{reach:,.0f}. What does your sigma do each time that income doubles?"
            )
    rich, richer = sigma[incomes == 4000][-1], sigma[incomes == 8000][-1]
    if richer < 1.25 * rich:
        return "spread_capped", (
            f"its sigma is {rich:,.0f} francs at an income of 4,000, and {richer:,.0f} at 8,000. "
            "A ceiling hides the symptom. How do the training residuals grow with income?"
        )
    return None


BUDGET_MODEL = Exercise(
    budget_model,
    criteria=Criterion("accurate and believable", 1, two_splits, judge_budgets),
    weight=0.5,
    seconds=20,
)
