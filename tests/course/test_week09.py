"""Week 9's references against independent oracles, and its lesson against the shipped data."""

import numpy as np
import pytest
from lessons import figures_of, printed, prose, week
from scipy import optimize, special, stats
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_curve

from autograder.build.verify import try_on
from autograder.course.trials import hidden_trial, visible_trial
from losslab import load
from reference.classes import (
    adapt_to_colony,
    binary_cross_entropy,
    fit_logistic,
    kl_divergence,
    log_softmax,
    noisy_label_loss,
    reliability,
    sensitivity_at_specificity,
    sigmoid,
    softmax_gradient,
)
from reference.evidence import standardise
from reference.network import backward, forward

fig = figures_of("week09")
seeds = pytest.mark.parametrize("seed", range(5))
approx = pytest.approx


def says(*phrases):
    assert [phrase for phrase in phrases if phrase not in prose("week09")] == []


def unpenalised(x, y):
    return LogisticRegression(C=1e9, tol=1e-10, max_iter=2000).fit(x, y)


def cross_entropy(y, logits):
    return -log_softmax(logits)[np.arange(len(y)), y].mean()


def lumps():
    cancer = load("breast_cancer")
    y = cancer.pop("malignant")
    return np.column_stack(list(cancer.values())), y


@seeds
def test_two_classes_match_scipy_and_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(30) % 2)
    logits, specificity = rng.normal(y, 2).round(), rng.uniform(0.01, 1)
    p_hat = special.expit(logits)
    assert sigmoid(logits) == approx(p_hat)
    assert binary_cross_entropy(y, logits) == approx(log_loss(y, p_hat))
    assert binary_cross_entropy(y, logits) == approx(-stats.bernoulli.logpmf(y, p_hat).mean())
    false_alarms, caught, _ = roc_curve(y, logits, drop_intermediate=False)
    best = caught[1 - false_alarms >= specificity].max()
    assert sensitivity_at_specificity(y, logits, specificity) == approx(best)
    assert sensitivity_at_specificity(y, 10 * logits + 4, specificity) == approx(best)


@seeds
def test_many_classes_match_the_libraries_and_numerical_slopes(seed):
    rng = np.random.default_rng(seed)
    y, logits = rng.permutation(np.arange(9) % 4), rng.normal(0, 2, (9, 4))
    assert log_softmax(900 * logits) == approx(special.log_softmax(900 * logits, axis=1))
    assert cross_entropy(y, logits) == approx(log_loss(y, special.softmax(logits, axis=1)))
    slopes = optimize.approx_fprime(logits.ravel(), lambda a: cross_entropy(y, a.reshape(9, 4)))
    assert softmax_gradient(y, logits).ravel() == approx(slopes, abs=1e-6)


@seeds
def test_the_divergence_matches_scipy_with_classes_that_never_occur(seed):
    p, p_hat = np.random.default_rng(seed).dirichlet(np.ones(4), 2)
    assert kl_divergence(p, p_hat) == approx(stats.entropy(p, p_hat))
    p, p_hat = np.append(p, [0, 0]), np.append(0.9 * p_hat, [0.1, 0])
    assert kl_divergence(p, p_hat) == approx(stats.entropy(p, p_hat))


@seeds
def test_the_noisy_label_loss_is_the_likelihood_of_a_table_of_errors(seed):
    rng = np.random.default_rng(seed)
    y, logits, (missed, alarm) = np.arange(8) % 2, rng.normal(0, 2, 8), rng.uniform(0, 0.4, 2)
    result_given_state = np.array([[1 - alarm, alarm], [missed, 1 - missed]])

    def oracle(a):
        return log_loss(y, special.expit(np.column_stack([-a, a])) @ result_given_state)

    loss, gradient = noisy_label_loss(y, logits, missed, alarm)
    assert loss == approx(oracle(logits))
    assert gradient == approx(optimize.approx_fprime(logits, oracle), abs=1e-6)
    assert noisy_label_loss(y, logits, 0, 0)[1] == approx((sigmoid(logits) - y) / 8)


@seeds
def test_reliability_matches_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    p_hat = rng.random(25)
    y = rng.random(25) < p_hat
    observed, promised = calibration_curve(y, p_hat, n_bins=10)
    ours = reliability(y, p_hat, np.arange(1, 10) / 10)
    np.testing.assert_allclose(ours, [promised, observed])


def test_extreme_inputs_stay_exact_and_a_column_is_refused():
    assert binary_cross_entropy([0, 1, 1, 0], [5000, -3000, 4000, -4000]) == 2000
    assert sigmoid([40.0]) == 1 and 709 < np.log(np.finfo(float).max) < 710
    with pytest.raises(ValueError, match="shape"):
        binary_cross_entropy(np.ones((3, 1)), np.ones(3))


def test_the_traps_in_scipy_and_scikit_learn():
    p, p_hat = np.array([0.7, 0.2, 0.1]), np.array([0.2, 0.3, 0.5])
    assert stats.entropy(p, p_hat) == approx(np.sum(p * np.log(p / p_hat)))
    assert np.exp(special.log_softmax(np.ones((4, 3)))).sum() == approx(1)
    says(f"about {log_loss([0, 1], [1.0, 0.0]):.0f} in `log_loss`")
    x, y = lumps()
    x = standardise(x, x)
    w, b = fit_logistic(x, y, 3.0, 6000)
    free = unpenalised(x, y)
    assert [*w, b] == approx([*free.coef_[0], *free.intercept_], abs=1e-3)
    shrunk = [LogisticRegression(C=0.1).fit(x, y), LogisticRegression().fit(x, y)]
    tight, usual = (np.linalg.norm(model.coef_) for model in shrunk)
    assert tight < usual < 0.9 * np.linalg.norm(w)


def test_the_table_of_bins_and_the_line_through_them():
    x, y = lumps()
    radius = x[:, 0]
    for low in (11, 13, 15, 17):
        inside = y[(low <= radius) & (radius < low + 1)]
        ill, healthy = inside.sum(), len(inside) - inside.sum()
        says(
            f"| {low} to {low + 1} | {ill:.0f} | {healthy:.0f} | {inside.mean():.2f} "
            f"| {ill / healthy:.2f} | {np.log(ill / healthy):.2f} |"
        )
    line = unpenalised(radius[:, None], y)
    says(rf"{line.coef_[0, 0]:.2f}\,x - {-line.intercept_[0]:.1f}")
    says(f"The {len(y)} rows", f"{y.sum():.0f} of the lumps")
    log_odds = np.log(np.divide(*fig.binned_lumps()))
    fit = stats.linregress(fig.CENTRES, log_odds)
    assert fit.slope == approx(1, abs=0.1) and fit.rvalue > 0.97


def test_worked_numbers():
    fair, rare = [0.5, 0.5], [0.01, 0.99]
    assert f"too bold:  {stats.entropy(fair, rare):.2f}" in printed("week09")
    assert f"too timid: {stats.entropy(rare, fair):.2f}" in printed("week09")
    loss, (slope,) = noisy_label_loss([1.0], [0.0], 0.3, 0.1)
    example = sensitivity_at_specificity([0] * 4 + [1] * 5, [1, 2, 4, 7, 3, 4, 5, 8, 9], 0.75)
    says(
        "0.9 costs {:.2f} nats, giving it 0.5 costs {:.2f}, and giving it 0.01 costs {:.2f}".format(
            *-np.log([0.9, 0.5, 0.01])
        ),
        "probabilities of {:.2f}, {:.2f} and {:.2f}".format(*special.softmax([2, 1, 0])),
        f"Her loss is {loss:.3f}, and its slope is {slope:.3f}",
        f"standard error of about {stats.sem([1] * 26 + [0] * 7):.2f}",
        f"about {2.9 - np.log(10):.1f} nats of this loss",
        f"at {stats.entropy([0.7, 0.3]):.2f} nats a toss",
        f"the answer is {example}",
        f"about {-2 * special.expit(10) ** 2 * special.expit(-10):.4f}",
    )


def test_the_numeric_keys_and_their_misconceptions():
    p, p_hat = np.array([0.8, 0.1, 0.1]), np.array([0.4, 0.3, 0.3])
    start = special.logit(0.2)
    wanted = {
        "post_odds": [
            special.expit(start + 1.8),
            0.2 * np.exp(1.8),
            np.exp(start + 1.8),
            0.2 + 1.8,
            *special.expit([0.2 + 1.8, 1.8, start + 0.9, start + np.log(1.8)]),
        ],
        "post_floor": [
            stats.entropy(p, p_hat),
            -p @ np.log(p_hat),
            stats.entropy(p),
            stats.entropy(p_hat, p),
            stats.entropy(p, p_hat, base=2),
            np.log(2),
        ],
    }
    for name, values in wanted.items():
        question = week("week09").questions.asked[name]
        assert [option.value for option in question.options] == approx(values, abs=0.005)
        assert question.key == question.options[0].value


def test_the_figures_show_the_quantities_that_they_name():
    legend = fig.draw_entropy_floor(0.7, 0.2).axes[0].get_legend().get_texts()
    entropy, waste = stats.entropy([0.7, 0.3]), stats.entropy([0.7, 0.3], [0.2, 0.8])
    assert [text.get_text()[-4:] for text in legend[1:]] == [
        f"{value:.2f}" for value in (entropy + waste, waste, entropy)
    ]
    promised, observed = fig.draw_promises(3).axes[0].lines[1].get_data()
    assert special.expit(3 * special.logit(observed)) == approx(promised)
    assert observed[[0, -1]] == approx([0.27, 0.73], abs=0.005)


def on_lumps(train, held):
    """The held-out labels, and the logits of the base rate, the clipped line and the logistic."""
    features, y = lumps()
    x = standardise(features[train], features)
    with_ones = np.column_stack([np.ones(len(y)), x])
    line = with_ones[held] @ np.linalg.lstsq(with_ones[train], y[train], rcond=None)[0]
    base, clipped = np.full(len(line), y[train].mean()), np.clip(line, 0.01, 0.99)
    logistic = unpenalised(x[train], y[train]).decision_function(x[held])
    return y[held], special.logit(base), special.logit(clipped), logistic


def test_the_lab_prints_what_scikit_learn_finds():
    y, base, clipped, logistic = on_lumps(slice(0, None, 2), slice(1, None, 2))
    caught = sensitivity_at_specificity(y, logistic, 0.95)
    says(f"one patient among the {y.sum():.0f}")
    assert (caught - sensitivity_at_specificity(y, clipped, 0.95)) * y.sum() == approx(1)
    assert binary_cross_entropy(y, 10 * logistic) > binary_cross_entropy(y, base)
    for name, logits in [("logistic", logistic), ("logistic x 10", 10 * logistic)]:
        line = f"{name}: NLL {binary_cross_entropy(y, logits):.2f}, sensitivity {caught:.1%}"
        assert line in printed("week09")


def test_on_most_splits_the_line_is_timid_and_boldness_costs():
    is_timid = []
    for seed in range(30):
        order = np.random.default_rng(seed).permutation(569)
        y, base, line, logistic = on_lumps(order[:285], order[285:])
        losses = [binary_cross_entropy(y, logits) for logits in (logistic, line, base)]
        assert losses == sorted(losses)
        assert binary_cross_entropy(y, 10 * logistic) > 2 * losses[0]
        promised, observed = reliability(y, sigmoid(line), [0.25, 0.5, 0.75])
        is_timid.append(list(np.sign(observed - promised)) == [-1, -1, 1, 1])
        assert np.mean(abs(sigmoid(logistic) - 0.5) > 0.25) > 0.75
    assert np.mean(is_timid) >= 0.8


def network_logits(train, seed):
    birds, species = fig.penguins()
    x, net = standardise(birds[train], birds), fig.small_network(seed)
    for _ in range(300):
        adelie, chinstrap, hidden = forward(x[train], net)
        g = softmax_gradient(species[train], np.column_stack([adelie, chinstrap, 0 * adelie]))
        for name, gradient in backward(x[train], net, hidden, g[:, 0], g[:, 1]).items():
            net[name] -= 0.3 * gradient
    return np.column_stack([*forward(x, net)[:2], np.zeros(len(x))])


def test_the_colony_and_the_numbers_of_the_model_answer():
    (_, species), (checked, new) = fig.penguins(), fig.colony()
    train = np.arange(0, 342, 3)
    assert len(checked) == len(new) == 40 and len({*checked, *new, *train}) == 80 + 114
    assert list(np.bincount(species[train])) == [51, 22, 41]
    assert list(np.bincount(species[checked])) == [7, 23, 10]
    for line in (
        "training: cross-entropy 0.39",
        "held out: cross-entropy 0.40",
        "checked birds: cross-entropy 0.67",
        "as they were: cross-entropy 0.76",
        "adapted: cross-entropy 0.48",
    ):
        assert line in printed("week09")
    says("loss fell from 0.76 to 0.48")


def test_the_checked_birds_support_no_rival_diagnosis():
    (birds, species), (checked, _) = fig.penguins(), fig.colony()
    train = np.arange(0, 342, 3)
    for k in range(3):
        here, at_home = (birds[rows][species[rows] == k] for rows in (checked, train))
        assert stats.ttest_ind(here, at_home).pvalue.min() > 0.3
    y, logits = species[checked], network_logits(train, 0)[checked]
    rivals = [logits[:, [1, 0, 2]], *(c * logits for c in np.arange(0.1, 2, 0.1))]
    assert min(cross_entropy(y, rival) for rival in rivals) > cross_entropy(y, logits) - 0.05


def test_on_other_splits_a_shift_mends_the_colony_and_other_repairs_do_not():
    species, results, adelies_lost = fig.penguins()[1], [], []
    for seed in range(20):
        train, held = np.split(np.random.default_rng(seed).permutation(342), [114])
        colony = np.concatenate([held[species[held] == k][::n] for k, n in enumerate((8, 1, 4))])
        checked, new = colony[::2], colony[1::2]
        logits = network_logits(train, seed)
        adapted = adapt_to_colony(logits, species[train], logits[checked], species[checked])
        usual, spoiled = (cross_entropy(species[held], a[held]) for a in (logits, adapted))
        assert spoiled > usual
        before, exchanged, after = (
            cross_entropy(species[new], a[new]) for a in (logits, logits[:, [1, 0, 2]], adapted)
        )
        rescaled = min(cross_entropy(species[new], c * logits[new]) for c in np.arange(0.1, 2, 0.1))
        assert after < min(rescaled, exchanged)
        results.append([usual, before, after])
        adelies_lost.append(np.mean(adapted[new][species[new] == 0].argmax(axis=1) == 1))
    assert np.median(results, axis=0) == approx([0.43, 0.74, 0.45], abs=0.03)
    assert np.median(adelies_lost) > 0.5


def test_a_repair_that_is_fitted_to_the_checked_birds_passes_for_every_student():
    def refitted(logits, y_train, checked_logits, y_checked):
        return unpenalised(checked_logits, y_checked).decision_function(logits)

    exercise = week("week09").exercises["adapt_to_colony"]
    trials = [visible_trial(exercise), *(hidden_trial(exercise, "s", str(n)) for n in range(40))]
    assert [try_on(trial, refitted).share for trial in trials] == [1] * 41
