"""Prints a Python peer's best time, from a CSV file to a fitted model, and its answer, as JSON.

usage: python_peers.py PEER FILE file|arrays

With `arrays`, the file is read before the clock starts.
"""

import json
import sys
import time
import warnings

import numpy as np
import polars as pl
from glum import GeneralizedLinearRegressor
from scipy import linalg, sparse
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeCV, SGDClassifier

FEWEST_ROUNDS, LEAST_SECONDS = 3, 0.5
RATES = [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1]

peer, path, source = sys.argv[1:]
warnings.simplefilter("ignore")


def read_file():
    frame = pl.read_csv(path)
    return frame.drop("y").to_numpy(writable=True), frame["y"].to_numpy()


arrays = read_file() if source == "arrays" else None


def read(standardise=True):
    x, y = arrays or read_file()
    if standardise:
        x = np.subtract(x, x.mean(axis=0), out=None if arrays else x)
        x /= np.sqrt(np.einsum("ij,ij->j", x, x) / len(x))
    return x, y


def cross_entropy(z, y):
    if z.ndim == 1:
        return np.mean(np.logaddexp(0, z) - y * z)
    return np.mean(logsumexp(z, axis=1) - z[np.arange(len(y)), y])


# Each fits, and returns a function that finds the cost off the clock.
def glum():
    frame = pl.read_csv(path)
    x, y = frame.drop("y"), frame["y"].to_numpy()
    if pl.String in x.dtypes:
        x = x.with_columns(pl.col(pl.String).cast(pl.Categorical)).to_pandas()
    else:
        x = x.to_numpy()
    model = GeneralizedLinearRegressor(family="binomial", alpha=0, drop_first=True).fit(x, y)
    return lambda: cross_entropy(model.linear_predictor(x), y)


def classify(model):
    x, y = read()
    model.fit(x, y)
    if isinstance(model, Perceptron):
        return lambda: 1 - model.score(x, y)
    return lambda: cross_entropy(model.decision_function(x), y)


def normal():
    x, y = read(standardise=False)
    mean, y_mean = x.mean(axis=0), y.mean()
    gram = x.T @ x - len(x) * np.outer(mean, mean)
    theta = np.linalg.solve(gram, x.T @ y - len(x) * mean * y_mean)
    return lambda: np.mean((x @ theta + y_mean - mean @ theta - y) ** 2) / 2


def cholesky():
    x, y = read()
    factor = linalg.cho_factor(x.T @ x, check_finite=False)
    theta = linalg.cho_solve(factor, x.T @ y, check_finite=False)
    return lambda: np.mean((x @ theta + y.mean() - y) ** 2) / 2


def dual():
    """Least squares at --l2 1/m, for one unknown a row."""
    x, y = read()
    y = y - y.mean()
    theta = np.linalg.solve(x @ x.T + np.eye(len(y)), y) @ x
    return lambda: (np.sum((x @ theta - y) ** 2) + theta @ theta) / 2 / len(y)


def ridge_path():
    """It leaves one row out at a time, so its cost is only near that of five folds."""
    x, y = read()
    model = RidgeCV(len(y) * np.logspace(-6, 3, 100)).fit(x, y)
    return lambda: -model.best_score_ / 2


def batch():
    x, y = read()
    y, theta, bias = y.astype(float), np.zeros(x.shape[1]), 0.0
    for epoch in range(101):
        z = x @ theta + bias
        h = 1 / (1 + np.exp(-z))
        cost = (z.sum() - y @ z - np.log(h).sum()) / len(y)
        if epoch < 100:
            h -= y
            theta -= 0.5 * (h @ x) / len(y)
            bias -= 0.5 * h.mean()
    return lambda: cost


def ridge():
    """At lrtrain's remedy for separated classes, --l2 1/m."""
    x, y = read()
    model = LogisticRegression(C=1, max_iter=1000).fit(x, y)
    return lambda: (cross_entropy(model.decision_function(x), y)
                    + np.sum(model.coef_ ** 2) / 2 / len(y))


def sparse_sgd():
    frame = pl.read_csv(path, schema_overrides={"t6": pl.Categorical, "t7": pl.Categorical})
    x, y = frame.drop("y", "t6", "t7").to_numpy(), frame["y"].to_numpy()
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    codes = frame.select(pl.col("t6", "t7").to_physical()).to_numpy() + x.shape[1]
    values = np.hstack([x, np.ones(codes.shape)])
    places = np.hstack([np.broadcast_to(np.arange(x.shape[1]), x.shape), codes]).astype(np.int32)
    starts = np.arange(0, values.size + 1, values.shape[1], dtype=np.int32)
    x = sparse.csr_matrix((values.ravel(), places.ravel(), starts))
    model = SGDClassifier("log_loss", penalty="l1", alpha=1e-5, max_iter=5, tol=None,
                          random_state=1).fit(x, y)
    return lambda: cross_entropy(model.decision_function(x), y) + 1e-5 * np.abs(model.coef_).sum()


def grid():
    """Both losses at each rate, with one product for all the runs. Answers for the last."""
    x, y = read()
    x, count = np.column_stack([np.ones(len(y)), x]), len(RATES)
    theta, rates = np.zeros((2 * count, x.shape[1])), np.array(2 * RATES)[:, None]
    for epoch in range(51):
        gradient, costs = 0, np.zeros(2 * count)
        for rows in (slice(first, first + 2048) for first in range(0, len(y), 2048)):
            z = theta @ x[rows].T
            h = 1 / (1 + np.exp(-z))
            slope = h - y[rows]
            costs[:count] += z[:count] @ (1 - y[rows]) - np.log(h[:count]).sum(axis=1)
            costs[count:] += np.einsum("ij,ij->i", slope[count:], slope[count:]) / 2
            slope[count:] *= h[count:] * (1 - h[count:])
            gradient = gradient + slope @ x[rows]
        theta -= (epoch < 50) * rates * gradient / len(y)
    return lambda: costs[-1] / len(y)


def products():
    frame, x = pl.read_csv(path), [pl.col(f"x{j}") for j in range(1, 9)]
    terms = frame.select(*x, *((x[j] * x[j + 1]).alias(f"p{j}") for j in range(5)),
                         *((x[j] * x[j]).alias(f"s{j}") for j in range(5)),
                         pl.col("t10", "t12", "t13", "t15", "t16").cast(pl.Categorical)).to_pandas()
    y = frame["y"].to_numpy()
    model = GeneralizedLinearRegressor(family="binomial", alpha=0, drop_first=True, robust=True)
    model.fit(terms, y, store_covariance_matrix=True)
    return lambda: cross_entropy(model.linear_predictor(terms), y)


fit = {
    "lbfgs": lambda: classify(LogisticRegression(C=np.inf, max_iter=1000)),
    "newton": lambda: classify(LogisticRegression(C=np.inf, solver="newton-cholesky")),
    "sgd": lambda: classify(SGDClassifier("log_loss", max_iter=10, tol=None, random_state=1)),
    "perceptron": lambda: classify(Perceptron(max_iter=10, tol=None, random_state=1)),
    **{own.__name__: own for own in (glum, normal, cholesky, dual, ridge_path, batch, ridge,
                                     sparse_sgd, grid, products)},
}[peer]
times = []
while len(times) < FEWEST_ROUNDS or sum(times) < LEAST_SECONDS:
    find_cost = None  # frees the last round's arrays
    start = time.perf_counter()
    find_cost = fit()
    times.append(time.perf_counter() - start)
print(json.dumps({"seconds": min(times), "answer": float(find_cost())}))
