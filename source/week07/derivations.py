"""Week 7's derivations: the variance of an ensemble, and recalibration."""

from functools import partial

import numpy as np
from inputs import SIZES, predictions

from losslab.declare import Criterion, Exercise, Function, Inputs, Mistake
from reference.calibration import ensemble_moments, recalibrate
from reference.wrong_steps import steps


def members(rng: np.random.Generator, agree: bool) -> Inputs:
    """An ensemble's means and log-variances. With `agree`, its networks share the latter."""
    for networks, n, scale in [(2, 3, 1.0), (4, 4, 0.05), (5, 8, 30.0)]:
        opinions = 1 if agree else networks
        log_vars = rng.normal(2 * np.log(scale), 1, (opinions, n)) * np.ones((networks, 1))
        yield rng.normal(3 * scale, scale, (networks, n)), log_vars


# `s` holds the log-variances.
moments_with = steps(
    "mus s",
    axis=lambda: 0,
    mu=lambda mus, axis: mus.mean(axis),
    aleatoric=lambda s, axis: np.exp(s).mean(axis),
    epistemic=lambda mus, axis: mus.var(axis),
    result=lambda mu, aleatoric, epistemic: (mu, aleatoric, epistemic),
)

ENSEMBLE_MOMENTS = Exercise(
    ensemble_moments,
    weight=0.75,
    criteria=[
        Criterion("networks that agree about the noise", 1, partial(members, agree=True)),
        Criterion("networks that disagree about it", 2, partial(members, agree=False)),
    ],
    mistakes=[
        Mistake(
            "wrong_axis",
            "you combine or count the inputs. "
            "Average over the networks, which leaves one entry for each input.",
            moments_with(epistemic=lambda mus, s, mu: mus.var(0) * len(s) / len(mu)),
            moments_with(axis=lambda: 1),
            moments_with(axis=lambda: None),
            moments_with(epistemic=lambda mus: mus.var()),
            moments_with(epistemic=lambda mus: mus.var(1)),
        ),
        Mistake(
            "averaged_logs",
            "the aleatoric part is too small when the networks disagree about the noise. You "
            "average logs and then leave the log scale; the order matters.",
            moments_with(aleatoric=lambda s: np.exp(s.mean(0))),
        ),
        Mistake(
            "still_a_log",
            "the aleatoric part is on the log scale and can be negative. It should be a variance.",
            moments_with(aleatoric=lambda s: s.mean(0)),
            moments_with(aleatoric=lambda s: np.log(np.exp(s).mean(0))),
        ),
        Mistake(
            "averaged_sigmas",
            "the aleatoric part comes from an average of standard deviations. Average the "
            "variances.",
            moments_with(aleatoric=lambda s: np.exp(s / 2).mean(0) ** 2),
        ),
        Mistake(
            "standard_deviation",
            "a part is in the units of y, as a standard deviation is. Both should be "
            "variances, so that they can be added.",
            moments_with(epistemic=lambda mus: mus.std(0)),
            moments_with(aleatoric=lambda s: np.exp(s / 2).mean(0)),
            moments_with(
                aleatoric=lambda s: np.exp(s).mean(0) ** 0.5, epistemic=lambda mus: mus.std(0)
            ),
        ),
        Mistake(
            "log_sigma",
            "the aleatoric part is made from the wrong power of each variance. "
            "The input is the log of the variance itself.",
            moments_with(aleatoric=lambda s: np.exp(2 * s).mean(0)),
            moments_with(aleatoric=lambda s: np.exp(-s).mean(0)),
        ),
        Mistake(
            "m_minus_1",
            "the epistemic part is too large, and most for small ensembles. Divide by M: these "
            "networks are the whole mixture.",
            moments_with(epistemic=lambda mus: mus.var(0, ddof=1)),
        ),
        Mistake(
            "standard_error",
            "a part shrinks as networks are added, like the variance of an average. You want the "
            "variance of one new observation.",
            moments_with(epistemic=lambda mus, s: mus.var(0) / len(s)),
            moments_with(aleatoric=lambda s: np.exp(s).mean(0) / len(s)),
        ),
        Mistake(
            "total_for_part",
            "one of your parts holds the whole variance. Return the two apart.",
            moments_with(epistemic=lambda mus, aleatoric: mus.var(0) + aleatoric),
            moments_with(aleatoric=lambda s, mus: np.exp(s).mean(0) + mus.var(0)),
        ),
        Mistake(
            "spread_of_variances",
            "the epistemic part measures disagreement about the noise. It should measure "
            "disagreement about the mean.",
            moments_with(epistemic=lambda s: np.exp(s).var(0)),
            moments_with(epistemic=lambda s: s.var(0)),
        ),
        Mistake(
            "not_centred",
            "the epistemic part is not 0 when all networks agree. Measure each mean from the "
            "ensemble's mean for the same input.",
            moments_with(epistemic=lambda mus: (mus**2).mean(0)),
            moments_with(epistemic=lambda mus: ((mus - mus.mean()) ** 2).mean(0)),
        ),
        Mistake(
            "distances_cancel",
            "the epistemic part is about 0, as distances above and below the mean cancel. "
            "Square each one before you average.",
            moments_with(epistemic=lambda mus, mu: (mus - mu).mean(0) ** 2),
            moments_with(epistemic=lambda mus, mu: (mus - mu).mean(0)),
        ),
        Mistake(
            "not_squared",
            "the epistemic part averages distances. A variance averages their squares.",
            moments_with(epistemic=lambda mus, mu: abs(mus - mu).mean(0)),
        ),
    ],
)


def moved(rng: np.random.Generator) -> Inputs:
    """Observations that lie well above the means that were predicted for them."""
    for n, scale in [*SIZES, (5, 4.0), (25, 0.5), (60, 2.0)]:
        y, mu, sigma = predictions(rng, n, scale)
        yield y + scale * rng.uniform(3, 5), mu, sigma


# `r` is the residual, and `z` what is left of it after the shift, in sigmas.
refit_with = steps(
    "y mu sigma",
    r=lambda y, mu: y - mu,
    shift=lambda r, sigma: np.average(r, weights=sigma**-2),
    z=lambda r, shift, sigma: (r - shift) / sigma,
    stretch=lambda z: np.sqrt(np.mean(z**2)),
    result=lambda shift, stretch: (shift, stretch),
)


def with_usual_stretches(shift: Function) -> list[Function]:
    """A wrong shift, with the right rule for the stretch and with its two commonest slips."""
    return [
        refit_with(shift=shift),
        refit_with(shift=shift, stretch=lambda z: np.mean(z**2)),
        refit_with(shift=shift, z=lambda r, sigma: r / sigma),
    ]


RECALIBRATE = Exercise(
    recalibrate,
    moved,
    weight=0.75,
    mistakes=[
        Mistake(
            "rows_count_equally",
            "your shift does not depend on the predicted sigmas. "
            "Differentiate the NLL with respect to the shift, and see whether they cancel.",
            *with_usual_stretches(lambda r: r.mean()),
            refit_with(shift=lambda r: r.mean(), stretch=lambda z: np.std(z)),
            refit_with(shift=lambda r: r.mean(), stretch=lambda r, sigma: np.std(r / sigma)),
            refit_with(shift=lambda r: r.mean(), stretch=lambda r, sigma: r.std() / sigma.mean()),
        ),
        Mistake(
            "wrong_weights",
            "the NLL still has a slope at your shift. Check how each row's sigma enters that "
            "derivative, and try rows that all miss by the same amount.",
            *with_usual_stretches(lambda r, sigma: np.average(r, weights=1 / sigma)),
            refit_with(shift=lambda r, sigma: np.average(r, weights=sigma)),
            refit_with(shift=lambda r, sigma: np.sum(r / sigma**2)),
            refit_with(shift=lambda r, sigma: np.sum(r / sigma**2) / np.sum(sigma**2)),
            refit_with(shift=lambda r, sigma: np.sum(r / sigma**2) * np.sum(sigma**2)),
            refit_with(shift=lambda r, sigma: np.average(r, weights=sigma**2)),
            *with_usual_stretches(lambda r, sigma: np.mean(r / sigma**2)),
            refit_with(shift=lambda r, sigma: np.mean(r / sigma)),
        ),
        Mistake(
            "shift_counted_as_noise",
            "the shift is right and the stretch is too large. "
            "From which centre does the new model measure its misses?",
            refit_with(z=lambda r, sigma: r / sigma),
            refit_with(z=lambda r, shift, sigma: (r + shift) / sigma),
            refit_with(z=lambda r, sigma: r / sigma, stretch=lambda z: np.mean(z**2)),
        ),
        Mistake(
            "stretch_has_units",
            "the shift is right, and your stretch changes with the units of y. "
            "It should have none. In what does the NLL count each miss?",
            refit_with(z=lambda r, shift: r - shift),
            refit_with(z=lambda r, shift, sigma: (r - shift) / sigma**2),
            refit_with(z=lambda r, shift, sigma: (r - shift) / sigma**0.5),
            refit_with(stretch=lambda z, sigma: np.sqrt(np.sum(z**2) / np.sum(sigma**-2))),
        ),
        Mistake(
            "log_term_miscounted",
            "the shift is right, and the stretch is off by a factor that does not depend on the "
            "misses. How often is the log of the stretch in your NLL, and with what factor?",
            refit_with(stretch=lambda z: np.sqrt(np.sum(z**2))),
            refit_with(stretch=lambda z: np.sqrt(np.sum(z**2)) / len(z)),
            refit_with(stretch=lambda z: np.sqrt(np.sum(z**2) / (len(z) - 1))),
            refit_with(stretch=lambda z: np.sqrt(2 * np.mean(z**2))),
            refit_with(stretch=lambda z: np.sqrt(np.mean(z**2) / 2)),
        ),
        Mistake(
            "shift_reversed",
            "your shift has the wrong sign. If the new results lie above the predicted means, "
            "which way must those means move?",
            refit_with(r=lambda mu, y: mu - y),
            refit_with(shift=lambda r, sigma: -np.average(r, weights=sigma**-2)),
        ),
        Mistake(
            "stretches_variance",
            "your stretch is the factor for the variance. The model applies it to sigma.",
            refit_with(stretch=lambda z: np.mean(z**2)),
        ),
        Mistake(
            "not_the_likelihood",
            "your stretch is a fair summary of the misses, but not the most likely one. "
            "Set the NLL's derivative with respect to it to 0.",
            refit_with(stretch=lambda z: np.std(z)),
            refit_with(stretch=lambda r, sigma: np.std(r / sigma)),
            refit_with(
                stretch=lambda r, shift, sigma: np.sqrt(np.mean((r - shift) ** 2)) / sigma.mean()
            ),
            refit_with(stretch=lambda z: np.mean(abs(z))),
            refit_with(
                stretch=lambda r, shift, sigma: np.sqrt(
                    np.mean((r - shift) ** 2) / np.mean(sigma**2)
                )
            ),
        ),
    ],
)
