"""Times lrtrain and its fastest peers from a CSV file to a fitted model, and checks the answers.

usage: peers.py LRTRAIN DATA_FOLDER [WORK...]

lrtrain and liblinear are timed as whole processes. Any other peer is timed inside its process,
after its imports. It runs with one thread and with all, and its best time counts. In a work on
arrays, both sides are timed inside their processes, once they have read the file.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

REPEATS = 3
HERE = Path(__file__).parent
R_PEERS = {"glmnet", "feols", "feols_slopes", "feglm", "logistf"}

PANEL = "-f y~.+t6 --cluster t6"
PRODUCTS = ("y~x1+x2+x3+x4+x5+x6+x7+x8+x1:x2+x2:x3+x3:x4+x4:x5+x5:x6+x1^2+x2^2+x3^2+x4^2+x5^2"
            "+t10+t12+t13+t15+t16")
GRID = "--loss cross-entropy,mse --lr 0.01,0.02,0.05,0.1,0.2,0.3,0.5,1 --epochs 50"


# Each says by how much lrtrain's answer is worse than the peer's, as a share of it.
def cost(result, answer):
    return result.get("runs", [result])[-1]["cost"] / answer - 1


def slope(result, answer):
    return abs(result["theta"][1]["value"] / answer - 1)


def cv_cost(result, answer):
    return min(penalty["cv_cost"] for penalty in result["path"]) / answer - 1


def path_size(result, answer):
    return abs(result["path"][19]["nonzero"] / answer - 1)


# name: (file, lrtrain's command and options, peers, what is compared, how much worse it may be)
WORKS = {
    "logistic": ("tall", "train", "glum lbfgs newton", cost, 1e-7),
    "logistic-17-digits": ("long", "train", "glum lbfgs newton", cost, 1e-7),
    "logistic-text": ("text", "train", "glum", cost, 1e-7),
    "logistic-wide": ("wide", "train", "lbfgs", cost, 1e-7),
    "softmax": ("classes", "train -m logistic", "lbfgs", cost, 1e-7),
    "softmax-wide": ("vectors", "train -m logistic", "lbfgs", cost, 1e-7),
    "logistic-sure": ("sure", "train", "lbfgs", cost, 1e-7),
    "least-squares": ("linear", "train", "normal", cost, 1e-7),
    "least-squares-wide": ("square", "train", "cholesky", cost, 1e-7),
    "batch": ("tall", "train --lr 0.5 --epochs 100", "batch", cost, 1e-7),
    "stochastic": ("tall", "train --mode sgd --epochs 10", "sgd", cost, 0),
    "perceptron": ("tall", "train -m perceptron --epochs 10", "perceptron", cost, 0),
    "logistic-small": ("small", "train", "liblinear", cost, 1e-7),
    "path": ("sparse", "train --l1 auto", "glmnet", path_size, 0.05),
    "path-wide": ("genes", "train --l1 auto", "glmnet", path_size, 0.05),
    "ridge-path": ("linear", "train --l2 auto", "ridge_path", cv_cost, 0.01),
    "many-classes": ("hundred", "train -m logistic", "ridge", cost, 1e-7),
    "separated-wide": ("flat", "train", "ridge", cost, 1e-7),
    "stochastic-levels": ("jobs", "train --mode sgd --l1 1e-5 --epochs 5", "sparse_sgd", cost, 0),
    "grid": ("tall", "compare " + GRID, "grid", cost, 1e-7),
    "panel": ("wages", "train " + PANEL, "feols", slope, 1e-6),
    "panel-logistic": ("jobs", "train " + PANEL, "feglm", slope, 1e-6),
    "panel-small": ("staff", "train " + PANEL, "feols", slope, 1e-6),
    "panel-nested": ("stayers", "train", "feols_slopes", slope, 1e-6),
    "firth": ("clinic", "train --firth --stats", "logistf", slope, 1e-4),
    "products": ("text", "train --robust -f " + PRODUCTS, "products", cost, 1e-7),
    "arrays": ("tall", "arrays logistic 0", "lbfgs newton", cost, 1e-7),
    "arrays-wide": ("wide", "arrays logistic 0", "lbfgs", cost, 1e-7),
    "arrays-small": ("small", "arrays logistic 0", "lbfgs newton", cost, 1e-7),
    "arrays-ridge": ("flat", "arrays logistic 0.005", "ridge", cost, 1e-7),
    "arrays-linear": ("linear", "arrays linear 0", "normal", cost, 1e-7),
    "arrays-linear-small": ("small", "arrays linear 0", "normal", cost, 1e-7),
    "arrays-linear-ridge": ("flat", "arrays linear 0.005", "dual", cost, 1e-7),
}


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
    mean_loss = 0
    for row in rows:
        z = sum(w * float(x) for w, x in zip(weights, [*row[:-1], 1]))
        mean_loss += math.log1p(math.exp(-z if row[-1] == first_label else z)) / len(rows)
    return {"peer": "liblinear", "seconds": seconds, "answer": mean_loss, "peak": peak}


def measure_peer(peer, path, source):
    """Yields a result for each way of running the peer."""
    if peer == "liblinear":
        yield from (measure_liblinear(path) for _ in range(3))
        return
    for threads in sorted({1, os.cpu_count()}):
        environment = {key: value for key, value in os.environ.items() if "OPENBLAS" not in key}
        environment["OPENBLAS_NUM_THREADS"] = str(threads)
        script = ([os.environ.get("RSCRIPT", "Rscript"), HERE / "r_peers.R"] if peer in R_PEERS
                  else [sys.executable, HERE / "python_peers.py"])
        output, peak = measure_process([*script, peer, path, source], environment)
        yield json.loads(output) | {"peer": f"{peer}/{threads}", "peak": peak}


def time_arrays(command):
    return json.loads(measure_process(command)[0])["seconds"]


def main(lrtrain, folder, *names):
    print(f"{'work':20}{'lrtrain s':>10}{'MB':>6}  {'peer/threads':13}{'s':>9}{'MB':>6}"
          f"{'ratio':>7}{'worse by':>10}")
    all_good = True
    for name in names or WORKS:
        file, options, peers, compare, slack = WORKS[name]
        path = Path(folder, file + ".csv")
        verb, *words = options.split()
        if verb == "arrays":
            source, command, time_own = verb, [Path(folder, verb), *words, path], time_arrays
        else:
            source, command = "file", [lrtrain, verb, *words, path, "--json", "-q"]
            time_own = partial(time_process, repeats=300 if file == "small" else REPEATS)
        # The two sides take turns, so that a busy spell on the machine meets both.
        turns = [(result, time_own(command))
                 for peer in peers.split() for result in measure_peer(peer, path, source)]
        peer = min((result for result, _ in turns), key=lambda result: result["seconds"])
        seconds = min(seconds for _, seconds in turns)
        output, peak = measure_process(command)
        excess = compare(json.loads(output), peer["answer"])
        all_good &= excess <= slack
        print(f"{name:20}{seconds:10.3g}{peak:6.0f}  {peer['peer']:13}{peer['seconds']:9.3g}"
              f"{peer['peak']:6.0f}{peer['seconds'] / seconds:7.1f}{excess:10.1e}"
              f"{'  WORSE ANSWER' * (excess > slack)}", flush=True)
    return 0 if all_good else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
