"""TOTAL, LAG, CUMSUM, MOVINGTOTAL and RANK along each axis of the budget cube. Arrays are reused where NumPy allows."""
import json

import numpy as np
from budget_cube import budget_cube, median_ms

cube = budget_cube()
out, spare = np.zeros_like(cube), np.zeros_like(cube)
missing, empty = np.zeros(cube.shape, bool), np.zeros(cube.shape, bool)


def part(axis, start, stop=None):
    return (slice(None),) * axis + (slice(start, stop),)


def zeros_for_na(into):
    """With no branch, which makes it several times faster than nan_to_num or where."""
    np.isnan(cube, out=missing)
    np.fmax(cube, 0, out=into)
    into += np.fmin(cube, 0, out=out if into is spare else spare)


def total(axis):
    zeros_for_na(out)
    return np.where(missing.all(axis), np.nan, out.sum(axis))


def lag(axis):
    out[part(axis, 0, 1)] = np.nan
    out[part(axis, 1)] = cube[part(axis, 0, -1)]
    return out


def accumulate(operation, array, axis):
    """Slice by slice where the slices are long: accumulate itself goes against the grain there."""
    if axis == 2:
        return operation.accumulate(array, axis, out=array)
    for at in range(1, array.shape[axis]):
        operation(array[part(axis, at, at + 1)], array[part(axis, at - 1, at)], out=array[part(axis, at, at + 1)])


def cumsum(axis):
    zeros_for_na(out)
    accumulate(np.add, out, axis)
    accumulate(np.logical_and, missing, axis)
    np.copyto(out, np.nan, where=missing)
    return out


def moving(axis):
    zeros_for_na(spare)
    np.copyto(out, spare)
    np.copyto(empty, missing)
    for back in (1, 2):
        out[part(axis, back)] += spare[part(axis, 0, -back)]
        empty[part(axis, back)] &= missing[part(axis, 0, -back)]
    np.copyto(out, np.nan, where=empty)
    return out


def rank(axis):
    """A slab at a time, to stay in the cache. NaN would keep argsort from its vector instructions."""
    values, ranks = np.moveaxis(cube, axis, -1), np.moveaxis(out, axis, -1)
    places = np.arange(1, values.shape[-1] + 1, dtype=np.int32)
    for slab, into in zip(values, ranks):
        keys = np.fmin(np.negative(slab, order='C'), np.inf)
        order = np.argsort(keys, -1)
        ordered = np.take_along_axis(keys, order, -1)
        fresh = np.ones(keys.shape, bool)
        np.not_equal(ordered[:, 1:], ordered[:, :-1], out=fresh[:, 1:])
        np.put_along_axis(keys, order, np.maximum.accumulate(fresh * places, -1), -1)
        np.add(keys, slab * 0, out=into)
    return out


results = {}
for name, work in dict(TOTAL=total, LAG=lag, CUMSUM=cumsum, MOVINGTOTAL=moving, RANK=rank).items():
    for axis, dimension in enumerate(['period', 'product', 'store']):
        answer = work(axis)
        squares = float(np.nansum(answer * answer))
        results[f'{name} {dimension}'] = dict(squares=squares, ms=median_ms(lambda: work(axis), runs=3))
print(json.dumps(results))
