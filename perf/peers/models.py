"""The models of ../suites/models.ts, in the same layout, written in place with no temporary arrays."""
import json
import sys

import numpy as np
from budget_cube import median_ms

kind, axes = sys.argv[1], sys.argv[2].split()[::-1]
SIZES = {"line": 50, "period": 36, "store": int(sys.argv[3])}
stored = np.empty([SIZES[axis] for axis in axes])
plan = stored.transpose([axes.index(axis) for axis in SIZES])
spare = np.empty_like(plan[0])


def fill():
    line, period, store = np.ogrid[1:51, 1:37, 1 : SIZES["store"] + 1]
    plan[...] = (store * 7 + period * 13 + line * 101) % 997 + 100


def equation(line, at=slice(None)):
    out, a, b, c = (plan[source, at] for source in (line, line - 1, line - 7, line % 10))
    if line % 4 == 0:
        np.add(a, b, out=out)
    elif line % 4 == 1:
        np.subtract(a, np.multiply(b, 0.25, out=spare[at]), out=out)
    elif line % 4 == 2:
        np.divide(np.multiply(a, c, out=spare[at]), 1000, out=out)
    else:
        np.subtract(np.maximum(a, b, out=spare[at]), c, out=out)


def straight():
    for line in range(10, 20):
        equation(line)
    for period in range(36):
        if period:
            np.multiply(plan[22, period - 1], 0.5, out=plan[20, period])
        else:
            plan[20, 0] = 0
        equation(21, period)
        equation(22, period)
    for line in range(23, 50):
        equation(line)


def settle(line, new):
    """Stores a line, and says whether any of its cells still moves."""
    moves = (np.abs(new - plan[line]) >= 1e-3 * (np.abs(plan[line]) + 1)).any()
    plan[line] = new
    return moves


def circle():
    while (
        settle(10, 0.05 * (plan[0] + plan[11]) / 2)
        | settle(11, plan[0] + plan[1] + plan[10] - plan[12])
        | settle(12, 0.3 * plan[10])
    ):
        pass


work, last = (circle, 11) if kind == "circle" else (straight, 49)
print(json.dumps({"ms": median_ms(work, fill, 3), "total": plan[last].sum()}))
