"""Times lrtrain and its fastest peers from a CSV file to a fitted model, and checks the costs.

usage: peers.py LRTRAIN DATA_FOLDER [WORK...]

lrtrain and liblinear are timed as whole processes. A Python peer is timed inside its process, after
its imports. Each peer runs with one BLAS thread and with all, and its best time counts.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPEATS = 3

# name: (file, lrtrain's options, peers, goal, how much higher lrtrain's cost may be)
WORKS = {
    "logistic": ("tall", [], ["glum", "lbfgs", "newton"], 5, 1e-7),
    "logistic-17-digits": ("long", [], ["glum", "lbfgs", "newton"], 4, 1e-7),
    "logistic-text": ("text", [], ["glum"], 5, 1e-7),
    "logistic-wide": ("wide", [], ["lbfgs"], 3, 1e-7),
    "softmax": ("classes", ["-m", "logistic"], ["lbfgs"], 5, 1e-7),
    "least-squares": ("linear", [], ["normal"], 4, 1e-7),
    "batch": ("tall", ["--lr", "0.5", "--epochs", "100"], ["batch"], 4, 1e-7),
    "stochastic": ("tall", ["--mode", "sgd", "--epochs", "10"], ["sgd"], 5, 0),
    "perceptron": ("tall", ["-m", "perceptron", "--epochs", "10"], ["perceptron"], 5, 0),
    "logistic-small": ("small", [], ["liblinear"], 3, 1e-7),
}


def run_python_peer(peer, path):
    """Prints the peer's best time and its cost, as JSON."""
    import warnings

    import numpy as np
    import polars as pl
    from glum import GeneralizedLinearRegressor
    from scipy.special import logsumexp
    from sklearn.linear_model import LogisticRegression, Perceptron, SGDClassifier

    warnings.simplefilter("ignore")

    def read(standardise=True):
        frame = pl.read_csv(path)
        x, y = frame.drop("y").to_numpy(writable=True), frame["y"].to_numpy()
        if standardise:
            x -= x.mean(axis=0)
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

    fit = {
        "glum": glum,
        "lbfgs": lambda: classify(LogisticRegression(C=np.inf, max_iter=1000)),
        "newton": lambda: classify(LogisticRegression(C=np.inf, solver="newton-cholesky")),
        "sgd": lambda: classify(SGDClassifier("log_loss", max_iter=10, tol=None, random_state=1)),
        "perceptron": lambda: classify(Perceptron(max_iter=10, tol=None, random_state=1)),
        "normal": normal,
        "batch": batch,
    }[peer]
    times = []
    for _ in range(REPEATS):
        find_cost = None  # frees the last round's arrays
        start = time.perf_counter()
        find_cost = fit()
        times.append(time.perf_counter() - start)
    print(json.dumps({"seconds": min(times), "cost": float(find_cost())}))


def time_process(command, repeats):
    """The best time of a whole process."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def measure_process(command, environment=None):
    """The output and the peak memory in MB. GNU time starts it, as this process is not small."""
    done = subprocess.run(["time", "-f", "%M", *command], env=environment, capture_output=True,
                          text=True, check=True)
    return done.stdout, int(done.stderr.split()[-1]) * 1024 / 1e6


def measure_liblinear(path):
    import math

    rows = [line.split(",") for line in path.read_text().splitlines()[1:]]
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data"), Path(folder, "model")
        data.write_text("".join(
            " ".join([row[-1], *(f"{j}:{x}" for j, x in enumerate(row[:-1], 1))]) + "\n"
            for row in rows))
        command = ["liblinear-train", "-q", "-s", "0", "-B", "1", str(data), str(model)]
        seconds, (_, peak) = time_process(command, 300), measure_process(command)
        heading, weights = model.read_text().split("w\n")
    first_label = heading.split("label ")[1].split()[0]
    weights = [float(weight) for weight in weights.split()]
    cost = 0
    for row in rows:
        z = sum(w * float(x) for w, x in zip(weights, [*row[:-1], 1]))
        cost += math.log1p(math.exp(-z if row[-1] == first_label else z)) / len(rows)
    return {"peer": "liblinear", "seconds": seconds, "cost": cost, "peak": peak}


def measure_peer(peer, path):
    """Yields a result for each way of running the peer."""
    if peer == "liblinear":
        yield from (measure_liblinear(path) for _ in range(3))
        return
    for threads in sorted({1, os.cpu_count()}):
        environment = {key: value for key, value in os.environ.items() if "OPENBLAS" not in key}
        environment["OPENBLAS_NUM_THREADS"] = str(threads)
        command = [sys.executable, __file__, "--peer", peer, str(path)]
        output, peak = measure_process(command, environment)
        yield json.loads(output) | {"peer": f"{peer}/{threads}", "peak": peak}


def main(lrtrain, folder, *names):
    print(f"{'work':19}{'lrtrain s':>10}{'MB':>6}  {'peer/threads':13}{'s':>8}{'MB':>6}"
          f"{'ratio':>7}{'goal':>5}{'cost/peer - 1':>15}")
    all_good = True
    for name in names or WORKS:
        file, options, peers, goal, slack = WORKS[name]
        path = Path(folder, file + ".csv")
        command = [lrtrain, str(path), "--json", "-q", *options]
        # The two sides take turns, so that a busy spell on the machine meets both.
        turns = [(result, time_process(command, 300 if file == "small" else REPEATS))
                 for peer in peers for result in measure_peer(peer, path)]
        peer = min((result for result, _ in turns), key=lambda result: result["seconds"])
        seconds = min(seconds for _, seconds in turns)
        output, peak = measure_process(command)
        excess, ratio = json.loads(output)["cost"] / peer["cost"] - 1, peer["seconds"] / seconds
        all_good &= excess <= slack
        print(f"{name:19}{seconds:10.4f}{peak:6.0f}  {peer['peer']:13}{peer['seconds']:8.4f}"
              f"{peer['peak']:6.0f}{ratio:7.1f}{goal:5}{excess:15.1e}"
              f"{'  missed' * (ratio < goal)}{'  WORSE COST' * (excess > slack)}", flush=True)
    return 0 if all_good else 1


if __name__ == "__main__":
    sys.exit(run_python_peer(*sys.argv[2:]) if sys.argv[1] == "--peer" else main(*sys.argv[1:]))
