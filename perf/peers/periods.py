"""Days to months and back, as in ../suites/periods.ts. Arrays are reused where NumPy allows."""
import json

import numpy as np
from budget_cube import median_ms

months = np.arange("2020-01", "2030-02", dtype="datetime64[M]").astype("datetime64[D]").astype(int)
starts, lengths = months[:-1] - months[0], np.diff(months)
month_of_day = np.repeat(np.arange(len(lengths)), lengths)
store, day = np.ogrid[1:3001, 1 : len(month_of_day) + 1]
noise = ((day * 131 + store * 7919) % 46337) ** 2 % 1009
daily = np.where(noise < 400, np.nan, noise)
spare, present = np.zeros_like(daily), np.zeros(daily.shape, bool)


def sums():
    """No value is negative, so fmax turns NA into zero without a branch."""
    np.equal(daily, daily, out=present)
    return np.add.reduceat(np.fmax(daily, 0, out=spare), starts, axis=1)


def total():
    added = sums()
    return np.where(np.logical_or.reduceat(present, starts, axis=1), added, np.nan)


def average():
    with np.errstate(invalid="ignore"):
        return sums() / np.add.reduceat(present.view(np.uint8), starts, axis=1, dtype=np.uint8)


def spread(values):
    return np.take(values, month_of_day, axis=1, out=spare, mode="clip")


monthly = average()
jobs = {"sum": total, "average": average, "split": lambda: spread(monthly / lengths), "repeat": lambda: spread(monthly)}
print(json.dumps({key: {"ms": median_ms(job), "squares": np.nansum(job() ** 2)} for key, job in jobs.items()}))
