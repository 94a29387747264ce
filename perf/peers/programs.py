"""The loops of suites/programs.ts, cell by cell in CPython."""
import json
import statistics
import sys
import time

import numpy as np

SIDE = int(sys.argv[1])
positions = np.arange(1.0, SIDE + 1)


def cells(x, y):
    total = 0.0
    for b in range(SIDE):
        for a in range(SIDE):
            if x[b, a] > 500:
                y[b, a] = x[b, a] * 1.1
            else:
                y[b, a] = x[b, a]
            total += y[b, a]
    return total


def qualified(x, y):
    for i in range(1, SIDE * SIDE + 1):
        y[4, i % SIDE] += x[i % SIDE, 2]
    return y.sum()


def nested(x, y):
    for b in range(SIDE):
        for a in range(SIDE):
            y[b, a] = x[b, a] * 1.1 + 2
    return y.sum()


def lagged(x, y):
    for b in range(SIDE):
        for a in range(SIDE):
            y[b, a] = (y[b, a - 1] if a else 0) * 0.5 + x[b, a]
    return y.sum()


def tax(amount):
    if amount > 500:
        return amount * 0.4
    return amount * 0.2


def calls(x, y):
    for b in range(SIDE):
        for a in range(SIDE):
            y[b, a] = tax(x[b, a])
    return y.sum()


def measure(loop):
    times = []
    for _ in range(3):
        x, y = np.add.outer(positions, positions), np.zeros((SIDE, SIDE))
        start = time.perf_counter()
        total = loop(x, y)
        times.append((time.perf_counter() - start) * 1000)
    return {"ms": statistics.median(times), "total": float(total)}


print(json.dumps({loop.__name__: measure(loop) for loop in (cells, qualified, nested, lagged, calls)}))
