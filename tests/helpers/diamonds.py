"""Week 12's diamonds, and the baseline and the scores that its tests share."""

import numpy as np
from scipy import stats
from sklearn.linear_model import LinearRegression

from losslab import load

PUBLIC = np.column_stack(list(load("diamonds").values()))
X = PUBLIC[:2000, :6]
Y = PUBLIC[:2000, 6]


def nll(y, mu, sigma):
    return -stats.norm.logpdf(y, mu, sigma).mean()


def line(x_train, y_train, x_new):
    fit = LinearRegression().fit(x_train, y_train)
    return fit.predict(x_new), np.full(len(x_new), np.std(y_train - fit.predict(x_train)))
