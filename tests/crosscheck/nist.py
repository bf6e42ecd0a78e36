"""Prints the correct digits of the worst coefficient on NIST's linear least-squares problems.

usage: nist.py LRTRAIN FOLDER

FOLDER holds the .dat files of NIST's Statistical Reference Datasets. For comparison, the normal
equations of the data as doubles are also solved in exact fractions.
"""

import json
import math
import re
import subprocess
import sys
from decimal import Decimal, getcontext
from fractions import Fraction
from pathlib import Path

getcontext().prec = 200


def read_problem(path):
    """The certified coefficients by number, and rows of features followed by y."""
    text = path.read_text()
    certified = {int(j): Fraction(b) for j, b in re.findall(r"^\s+B(\d+)\s+(\S+)", text, re.M)}
    lines = text.rsplit("Data:", 1)[1].splitlines()[1:]
    rows = [[Decimal(cell) for cell in line.split()] for line in lines if line.split()]
    if len(rows[0]) == 2:
        return certified, [[x**j for j in certified if j] + [y] for y, x in rows]
    return certified, [row[1:] + row[:1] for row in rows]


def solve_exactly(rows, has_bias):
    rows = [[Fraction(1)] * has_bias + [Fraction(float(cell)) for cell in row] for row in rows]
    size = len(rows[0]) - 1
    system = [[sum(row[a] * row[b] for row in rows) for b in range(size + 1)] for a in range(size)]
    for a in range(size):
        pivot = [cell / system[a][a] for cell in system[a]]
        system = [[cell - row[a] * p for cell, p in zip(row, pivot)] for row in system]
        system[a] = pivot
    return [row[-1] for row in system]


def digits(values, certified):
    worst = max(abs(Fraction(got) / want - 1) for got, want in zip(values, certified, strict=True))
    return -math.log10(max(worst, 1e-15))


def main(lrtrain, folder):
    print(f"{'problem':10}{'lrtrain':>8}{'exact':>7}")
    for path in sorted(Path(folder).glob("*.dat")):
        certified, rows = read_problem(path)
        command = [lrtrain, "-", "-m", "linear", "--json"] + ["--no-bias"] * (0 not in certified)
        table = "".join(",".join(map(str, row)) + "\n" for row in rows)
        done = subprocess.run(command, input=table, capture_output=True, text=True, check=True)
        ours = [term["value"] for term in json.loads(done.stdout)["theta"]]
        exact = solve_exactly(rows, 0 in certified)
        wanted = certified.values()
        print(f"{path.stem:10}{digits(ours, wanted):8.1f}{digits(exact, wanted):7.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
