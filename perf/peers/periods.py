"""Days to months and back, as in ../suites/periods.ts. Arrays are reused where NumPy allows.
The argument is C where days vary fastest, and F where stores do."""
import json
import sys

import numpy as np
from budget_cube import median_ms

months = np.arange("2020-01", "2030-02", dtype="datetime64[M]").astype("datetime64[D]").astype(int)
starts, lengths = months[:-1] - months[0], np.diff(months)
month_of_day = np.repeat(np.arange(len(lengths)), lengths)
store, day = np.ogrid[1:3001, 1 : len(month_of_day) + 1]
noise = ((day * 131 + store * 7919) % 46337) ** 2 % 1009
daily = np.asarray(np.where(noise < 400, np.nan, noise), order=sys.argv[1])
spare, present = np.zeros_like(daily), np.zeros_like(daily, bool)


def by_month(operation, array):
    """reduceat goes against the grain where stores vary fastest."""
    if array.flags.c_contiguous:
        return operation.reduceat(array, starts, axis=1, dtype=array.dtype)
    months = [operation.reduce(array[:, start : start + length], 1, array.dtype) for start, length in zip(starts, lengths)]
    return np.array(months).T


def sums():
    """No value is negative, so fmax turns NA into zero without a branch."""
    np.equal(daily, daily, out=present)
    return by_month(np.add, np.fmax(daily, 0, out=spare))


def total():
    added = sums()
    return np.where(by_month(np.logical_or, present), added, np.nan)


def average():
    with np.errstate(invalid="ignore"):
        return sums() / by_month(np.add, present.view(np.uint8))


def spread(values):
    if spare.flags.c_contiguous:
        return np.take(values, month_of_day, axis=1, out=spare, mode="clip")
    return np.take(values.T, month_of_day, axis=0, out=spare.T, mode="clip")


monthly = average()
jobs = {"sum": total, "average": average, "split": lambda: spread(monthly / lengths), "repeat": lambda: spread(monthly)}
print(json.dumps({key: {"ms": median_ms(job), "squares": np.nansum(job() ** 2)} for key, job in jobs.items()}))
