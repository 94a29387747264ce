"""The cube of ../budget-cube.ts, and a timer. Axes are period, product, store, so that store is fastest in both."""
import os
import time

import numpy as np

POWER = int(os.environ.get("PRODUCT_POWER", 3))
LEVELS = [[36, 12, 3], [10**level for level in range(POWER, -1, -1)], [500, 50, 5, 1]]
LEAVES = tuple(slice(0, levels[0]) for levels in LEVELS)


def budget_cube(na_share=0.4):
    period, product, store = np.ogrid[1:37, 1 : 10**POWER + 1, 1:501]
    seed = (store * 7919 + product * 10007 + period * 131 + store * product) % 46337
    noise = seed * seed % 1009
    cube = np.full([sum(levels) for levels in LEVELS], np.nan)
    cube[LEAVES] = np.where(noise < round(1009 * na_share), np.nan, noise + 1)
    return cube


def median_ms(work, before=lambda: None, runs=5):
    times = []
    for _ in range(runs):
        before()
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return sorted(times)[runs // 2]
