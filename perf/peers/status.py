"""Choosing and ordering among a million values, each giving the list of positions that a status is."""
import json

import numpy as np
from budget_cube import median_ms

COUNT = 1_000_000
position = np.arange(1, COUNT + 1)
scrambled = position**3 % 1_000_037
amount = scrambled / 7
team = position * 31 % 1000
some = np.flatnonzero(team < 500).astype(np.int32)
names = np.array([f'item {n}' for n in scrambled])


def top():
    best = np.argpartition(amount, -100)[-100:]
    return best[np.argsort(-amount[best])]


def complement():
    kept = np.ones(COUNT, bool)
    kept[some] = False
    return np.flatnonzero(kept)


jobs = dict(
    condition=lambda: np.flatnonzero(amount > 70_000),
    top=top,
    complement=complement,
    related=lambda: np.argsort(team.astype(np.int16), kind='stable'),
    numbers=lambda: np.argsort(-amount, kind='stable'),
    keys=lambda: np.lexsort((-amount, team.astype(np.int16))),
    texts=lambda: np.argsort(names, kind='stable'),
)
results = {}
for name, work in jobs.items():
    chosen = work() + 1
    results[name] = dict(check=float(np.dot(chosen, np.arange(1, len(chosen) + 1) % 10)), ms=median_ms(work))
print(json.dumps(results))
