"""Libraries give in the sandbox what they give outside it."""

import pytest
from both_sides import inside, outside
from classroom import needs_isolation

pytestmark = needs_isolation
ESTIMATORS = """
import warnings
import numpy as np
from sklearn.utils import all_estimators
warnings.simplefilter("ignore")
rng = np.random.default_rng(0)
x, y = rng.uniform(0.1, 1, (60, 20)), np.arange(60) % 2 + 1
results = {}
for name, kind in all_estimators():
    np.random.seed(0)
    try:
        model = kind()
        model.fit(x, y)
        method = next((m for m in ("predict", "transform") if hasattr(model, m)), None)
        out = getattr(model, method)(x) if method else getattr(model, "labels_", 0)
        results[name] = float(np.abs(out.toarray() if hasattr(out, "toarray") else out).sum())
    except Exception:
        pass  # if only one side gets here, the names differ
"""
OTHERS = """
import io
import matplotlib.pyplot as plt, numpy as np, pandas as pd, seaborn as sns
import statsmodels.api as sm, statsmodels.formula.api as smf
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_score
rng = np.random.default_rng(0)
table = pd.DataFrame({"x": rng.normal(size=60), "kind": list("abc") * 20})
table["y"] = 2 * table.x + rng.normal(size=60)
table["at"] = pd.date_range("2027-01-01", periods=60, tz="Europe/Paris")
table.to_csv("table.csv.gz")
fit = smf.ols("y ~ x + kind", table).fit()
fit.summary()
axes = sns.regplot(table, x="x", y="y", seed=0)
axes.figure.savefig(picture := io.BytesIO())
forest = RandomForestRegressor(5, n_jobs=-1, random_state=0)
results = {
    "pandas": float(pd.read_csv("table.csv.gz").groupby("kind").y.mean().sum()),
    "dates": float(table.set_index("at").y.resample("W").mean().sum()),
    "statsmodels": float(fit.params["x"] + sm.tsa.ARIMA(table.y, order=(1, 0, 0)).fit().aic),
    "seaborn": float(axes.lines[0].get_ydata().sum()),
    "picture": len(picture.getvalue()) > 1000,
    "n_jobs": float(cross_val_score(forest, table[["x"]], table.y, n_jobs=2).sum()),
}
"""


@pytest.mark.slow
def test_every_estimator_that_fits_with_its_defaults(tmp_path):
    expected = outside(ESTIMATORS, tmp_path)
    assert len(expected) > 150
    assert inside(ESTIMATORS) == pytest.approx(expected, rel=1e-6, nan_ok=True)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return outside(OTHERS, tmp_path_factory.mktemp("outside"))


@pytest.mark.parametrize(
    "preload", [[], ["pandas", "seaborn", "statsmodels.api", "sklearn.ensemble"]]
)
def test_pandas_statsmodels_and_seaborn(expected, preload):
    assert inside(OTHERS, preload) == pytest.approx(expected, rel=1e-6)
