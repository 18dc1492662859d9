"""Week 2's lab: its inputs, criteria and known mistakes."""

import numpy as np
from inputs import skewed
from numpy.random import Generator
from slips import DENSITIES_ADDED, FIXED_COUNT, density, log_density

from losslab.declare import Array, Criterion, Draw, Exercise, Function, Inputs, Mistake
from reference.normal import batch_standard_error, most_likely_mean, standard_errors_off


def comparisons(side: int) -> Draw:
    """Readings whose mean is above the accepted value for a `side` of 1, and below it for -1."""

    def draw(rng: Generator) -> Inputs:
        for n, scale in [(3, 2.0), (10, 0.03), (60, 500.0)]:
            y = skewed(rng, n, scale)
            yield y, float(y.mean() - side * scale * rng.uniform(0.6, 2))

    return draw


def gap_with(sigma_power: float = 1, n_power: float = 0.5) -> Function:
    """The gap in standard errors, with powers that a mistake can replace."""
    return lambda y, accepted: (y.mean() - accepted) * len(y) ** n_power / y.std() ** sigma_power


STANDARD_ERRORS_OFF = Exercise(
    standard_errors_off,
    criteria=[
        Criterion("an estimate that is too high", 1, comparisons(1)),
        Criterion("an estimate that is too low", 1, comparisons(-1)),
    ],
    weight=0.25,
    mistakes=[
        Mistake(
            "one_reading_spread",
            "you divide by the spread of one reading. "
            "An average of n readings varies less than that.",
            gap_with(n_power=0),
        ),
        Mistake(
            "root_n_misplaced",
            "the number of readings enters the wrong way. "
            "Check its root, and the divisor's brackets.",
            gap_with(n_power=1),
            gap_with(n_power=-0.5),
            gap_with(n_power=-1),
        ),
        Mistake(
            "power_of_sigma",
            "your result changes with the units of `y`, and should not. "
            "Is sigma squared, or under a root?",
            gap_with(sigma_power=2),
            gap_with(sigma_power=2, n_power=1),
            gap_with(sigma_power=0.5),
        ),
        Mistake(
            "not_scaled",
            "you return the gap in the units of `y`. Measure it in standard errors.",
            gap_with(sigma_power=0, n_power=0),
        ),
        Mistake(
            "fixed_count",
            FIXED_COUNT,
            lambda y, accepted: (y.mean() - accepted) / (y.std() / np.sqrt(100)),
        ),
        Mistake(
            "fixed_standard_error",
            "you divide by Michelson's standard error, whatever the readings. "
            "Work it out from `y`.",
            lambda y, accepted: (y.mean() - accepted) / 7.9,
        ),
        Mistake(
            "standard_error_only",
            "you return the standard error itself. How many of those fit into the gap?",
            lambda y, accepted: y.std() / np.sqrt(len(y)),
        ),
        Mistake(
            "gap_brackets",
            "only the accepted value is divided. The whole gap has to be: check your brackets.",
            lambda y, accepted: y.mean() - accepted / (y.std() / np.sqrt(len(y))),
        ),
    ],
)


def searches(*sizes_and_scales: tuple[int, float]) -> Draw:
    """Shuffled candidates around the mean. The best is at no end, by place or by value."""

    def draw(rng: Generator) -> Inputs:
        for n, scale in sizes_and_scales:
            y = skewed(rng, n, scale)
            others = rng.permutation([-4, -2, -1, 1, 2, 3, 7])
            steps = np.insert(others, rng.integers(2, 6), 0) + rng.uniform(0.1, 0.3)
            yield y, y.mean() + 0.2 * scale * steps, 1.2 * scale

    return draw


def nll(y: Array, mu: float, sigma: float) -> float:
    return -log_density(y, mu, sigma).sum()


def product(y: Array, mu: float, sigma: float) -> float:
    return density(y, mu, sigma).prod()


def search(score: Function, choose: Function) -> Function:
    """Give each candidate its `score(y, mu, sigma)`, and return `choose(candidates, scores)`."""

    def result(y: Array, candidates: Array, sigma: float) -> float:
        scores = np.array([score(y, mu, sigma) for mu in candidates])
        return choose(candidates, scores)

    return result


def highest(candidates: Array, scores: Array) -> float:
    return candidates[scores.argmax()]


def lowest(candidates: Array, scores: Array) -> float:
    return candidates[scores.argmin()]


def lowest_if_negative(candidates: Array, scores: Array) -> float:
    return lowest(candidates, scores) if scores.min() < 0 else candidates[0]


MOST_LIKELY_MEAN = Exercise(
    most_likely_mean,
    criteria=[
        Criterion("a few observations", 1, searches((4, 2.0), (9, 0.3), (12, 20.0))),
        Criterion(
            "hundreds of observations, in any units",
            3,
            # Dividing by 1,000 brings the first one's product back into range, and no other.
            searches((200, 4e3), (300, 1e-4), (400, 30.0)),
        ),
    ],
    weight=0.25,
    mistakes=[
        Mistake(
            "compares_products",
            "it works on short inputs only. "
            "On long ones every likelihood runs out of range and they all tie. "
            "Which score keeps their order and stays in range?",
            search(product, highest),
            search(product, lambda candidates, scores: highest(candidates[::-1], scores[::-1])),
        ),
        Mistake(
            "densities_added",
            DENSITIES_ADDED,
            search(lambda y, mu, sigma: density(y, mu, sigma).sum(), highest),
        ),
        Mistake(
            "least_likely",
            "you return the worst candidate. Is a high value of your score good or bad?",
            search(nll, highest),
            search(product, lowest),
        ),
        Mistake(
            "position",
            "you return a position in the list. Use it to look up the candidate.",
            search(nll, lambda candidates, scores: scores.argmin()),
            search(nll, lambda candidates, scores: scores.argmax()),
            search(product, lambda candidates, scores: scores.argmax()),
        ),
        Mistake(
            "score",
            "you return the best score. Return the candidate that earned it.",
            search(nll, lambda candidates, scores: scores.min()),
            search(nll, lambda candidates, scores: -scores.min()),
            search(product, lambda candidates, scores: scores.max()),
        ),
        Mistake(
            "not_a_candidate",
            "your result is the exact estimate, and not one of the candidates. Choose among those.",
            lambda y, candidates, sigma: y.mean(),
        ),
        Mistake(
            "best_starts_at_zero",
            "no candidate wins unless its NLL is below 0. "
            "What should the best score so far start from?",
            search(nll, lowest_if_negative),
        ),
        Mistake(
            "fixed_rescaling",
            "you change the units and still compare products, which run out of range for other "
            "data. Which score keeps their order and stays in range?",
            search(lambda y, mu, sigma: product(y / 1000, mu / 1000, sigma / 1000), highest),
        ),
        Mistake(
            "nearest_to_zero",
            "you pick the NLL that is nearest to 0. "
            "An NLL can be negative, and lower is still better.",
            search(nll, lambda candidates, scores: lowest(candidates, np.abs(scores))),
        ),
        Mistake(
            "always_smallest",
            "you always return the smallest candidate. "
            "Does your score treat a miss on either side alike?",
            lambda y, candidates, sigma: candidates.min(),
        ),
        Mistake(
            "best_not_tracked",
            "you always return the first or the last candidate. "
            "Does each one get its own score, and does your loop update the best score so far?",
            lambda y, candidates, sigma: candidates[0],
            lambda y, candidates, sigma: candidates[-1],
        ),
    ],
)


def drifting_readings(rng: Generator) -> Inputs:
    for count, size, scale in [(2, 3, 1.0), (4, 2, 30.0), (6, 1, 2.0), (3, 8, 0.02), (12, 5, 1e3)]:
        levels = np.repeat(skewed(rng, count, scale), size)
        yield levels + rng.normal(0, 0.3 * scale, count * size), size


def from_batches(formula: Function) -> Function:
    """A wrong function of the readings as a table, with a row for each batch."""

    def standard_error(y: Array, size: int) -> float:
        return formula(y.reshape(-1, size))

    return standard_error


def cut_by(batches: Function) -> Function:
    """The right formula, on the wrong `batches(y, size)`."""

    def standard_error(y: Array, size: int) -> float:
        means = [np.mean(batch) for batch in batches(y, size)]
        return np.std(means) / np.sqrt(len(means))

    return standard_error


BATCH_STANDARD_ERROR = Exercise(
    batch_standard_error,
    criteria=drifting_readings,
    weight=0.5,
    mistakes=[
        Mistake(
            "readings_taken_as_independent",
            "your result ignores the batches, so it still assumes that all readings are "
            "independent. Which quantities may you treat as IID?",
            lambda y, size: y.std() / np.sqrt(len(y)),
            lambda y, size: y.std(ddof=1) / np.sqrt(len(y)),
        ),
        Mistake(
            "readings_counted",
            "you have the right spread, and divide by the wrong count. "
            "How many independent things go into the overall mean?",
            from_batches(lambda table: table.mean(axis=1).std() / np.sqrt(table.size)),
            from_batches(lambda table: table.mean(axis=1).std() / np.sqrt(table.shape[1])),
            from_batches(lambda table: table.mean(axis=1).std() / len(table)),
            from_batches(lambda table: table.mean(axis=1).std() / table.shape[1]),
            from_batches(lambda table: table.mean(axis=1).std(ddof=1) / np.sqrt(table.size)),
            from_batches(lambda table: table.mean(axis=1).std(ddof=1) / np.sqrt(table.shape[1])),
        ),
        Mistake(
            "spread_of_one_batch",
            "your result says how much one batch varies. The overall mean varies less than that.",
            from_batches(lambda table: table.mean(axis=1).std()),
            from_batches(lambda table: table.mean(axis=1).std(ddof=1)),
        ),
        Mistake(
            "spread_of_readings",
            "you use the spread of single readings, as if all those in a batch were copies. "
            "What does one batch contribute to the overall mean?",
            from_batches(lambda table: table.std() / np.sqrt(len(table))),
            lambda y, size: y.std() / np.sqrt(size),
        ),
        Mistake(
            "spread_within_batches",
            "you measure the scatter inside the batches. "
            "Could that show an error that a whole batch shares?",
            from_batches(lambda table: table.std(axis=1).mean() / np.sqrt(len(table))),
            from_batches(lambda table: table.std(axis=1).mean() / np.sqrt(table.size)),
            from_batches(lambda table: table.std(axis=1).mean() / np.sqrt(table.shape[1])),
            from_batches(lambda table: np.sqrt(table.var(axis=1).mean() / len(table))),
            from_batches(lambda table: np.sqrt(table.var(axis=1).mean() / table.size)),
            from_batches(lambda table: table.std(axis=1).std() / np.sqrt(len(table))),
            from_batches(lambda table: table.std(axis=1).mean()),
        ),
        Mistake(
            "batches_not_consecutive",
            "your batches are not runs of `size` consecutive readings. "
            "Try your way of cutting on `np.arange(6)`, and print the pieces.",
            lambda y, size: y.reshape(size, -1).mean(axis=0).std() / np.sqrt(len(y) / size),
            lambda y, size: y.reshape(size, -1).mean(axis=1).std() / np.sqrt(size),
            from_batches(lambda table: table.mean(axis=0).std() / np.sqrt(table.shape[1])),
            from_batches(lambda table: table.mean(axis=0).std() / np.sqrt(len(table))),
        ),
        Mistake(
            "n_minus_1",
            "your result is a little too large, most of all with few batches. "
            "The docstring says which estimate of a spread to use.",
            from_batches(lambda table: table.mean(axis=1).std(ddof=1) / np.sqrt(len(table))),
        ),
        Mistake(
            "batches_overlap",
            "your batches share readings, so they cannot be independent. Print where each one "
            "starts and ends, for `np.arange(6)` and a size of 3.",
            cut_by(lambda y, size: [y[k : k + size] for k in range(len(y) // size)]),
            cut_by(lambda y, size: [y[k : k + size] for k in range(len(y) - size + 1)]),
            cut_by(lambda y, size: [y[:end] for end in range(size, len(y) + 1, size)]),
        ),
        Mistake(
            "readings_left_out",
            "some readings have no effect on your result, although all go into the mean. Print "
            "your batches for `np.arange(6)` and a size of 3.",
            cut_by(lambda y, size: y[::size]),
            cut_by(lambda y, size: y[size - 1 :: size]),
            cut_by(lambda y, size: y.reshape(-1, size)[:-1]),
            cut_by(lambda y, size: y.reshape(-1, size)[:, :-1]),
        ),
        Mistake(
            "totals_for_means",
            "your result is `size` times too large, as if each batch gave its total. Of which "
            "quantities is the overall mean the mean?",
            from_batches(lambda table: table.sum(axis=1).std() / np.sqrt(len(table))),
        ),
    ],
)
