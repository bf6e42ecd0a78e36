"""Checks lrtrain's verdict on separation against linear programming, on seeded random tables.

usage: separation.py LRTRAIN [PROBLEMS]

The features are small whole numbers, so the linear program is far from its own tolerances. Then
tables whose classes overlap by a known hair must never be called separated.
"""

import json
import subprocess
import sys
from collections import Counter

import numpy as np
from scipy.optimize import linprog


def is_separated(x, y):
    """Whether some direction raises a margin and lowers none."""
    x, classes = np.column_stack([np.ones(len(x)), x]), np.unique(y)
    one_hot = np.eye(classes.max() + 1)
    margins = np.array([np.kron(one_hot[own] - one_hot[other], row)
                        for row, own in zip(x, y) for other in classes if other != own])
    best = linprog(-margins.sum(axis=0), A_ub=-margins, b_ub=np.zeros(len(margins)), bounds=(-1, 1))
    return -best.fun > 1e-6


def make_table(random):
    """Classes split by a plane, with ties on it, noise or a flipped label; or a softmax draw."""
    rows, columns = random.choice([12, 40, 150, 600]), random.integers(1, 7)
    span = random.choice([1, 3, 20])
    x = random.integers(-span, span + 1, (rows, columns))
    kind = random.choice(["ties", "noise", "flip", "classes", "pocket"])
    z = x @ random.integers(-2, 3, columns) + random.integers(-1, 2)
    if kind == "classes":
        scores = x @ random.normal(size=(columns, 3)) * random.choice([1, 4, 30]) / span
        return x, np.argmax(scores + random.gumbel(size=(rows, 3)), axis=1)
    if kind == "pocket":  # a few rows of one class, marked only by the difference of two columns
        y = (z / span + random.logistic(size=rows) > 0).astype(int)
        marked = (random.random(rows) < 0.1) & (y == 1)
        return np.column_stack([x, x[:, 0] + marked * random.choice([1, 1, 1, 50], rows)]), y
    y = np.where(z == 0, random.random(rows) < 0.5, z > 0)
    if kind == "noise":
        y = z * random.choice([1, 5]) / span + random.logistic(size=rows) > 0
    if kind == "flip":
        y[np.argsort(abs(z))[random.integers(rows // 4)]] ^= True
    return x, y.astype(int)


def make_hair(random):
    """Separated but for pairs of rows that cross the plane by a hair, all around the data."""
    columns, hair = random.integers(1, 4), 10.0 ** -random.integers(3, 11)
    x = random.normal(size=(random.choice([20, 300]), columns))
    corners = np.vstack([np.eye(columns - 1), -np.ones(columns - 1)]) * 3
    wrong_side = [np.column_stack([np.full(columns, side * hair), corners]) for side in (-1, 1)]
    y = np.concatenate([x[:, 0] > 0, np.ones(columns), np.zeros(columns)]).astype(int)
    rotation = np.linalg.qr(random.normal(size=(columns, columns)))[0]
    return np.vstack([x, *wrong_side]) @ rotation, y


def status(lrtrain, x, y, mode):
    text = "".join(",".join(map(repr, [*row, label])) + "\n"
                   for row, label in zip(x.tolist(), y.tolist()))
    command = [lrtrain, "-", "--no-header", "-m", "logistic", "--mode", mode, "--json", "-q"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)["status"]


def main(lrtrain, problems="2000"):
    counts, failed = Counter(), 0
    for seed in range(int(problems)):
        random, is_hair = np.random.default_rng(seed), seed % 5 == 0
        x, y = make_hair(random) if is_hair else make_table(random)
        if len(set(y)) < 2:
            continue
        truth = "separated" if not is_hair and is_separated(x, y) else "converged"
        for mode in ("newton", "lbfgs"):
            verdict = status(lrtrain, x, y, mode)
            counts["overlap by a hair" if is_hair else truth] += 1
            if verdict != truth:
                failed += 1
                print(f"problem {seed}, {mode}: {verdict}, but should be {truth}")
    print(dict(counts))
    print(f"{counts.total() - failed} passed, {failed} failed")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
