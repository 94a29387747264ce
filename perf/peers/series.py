"""TOTAL, LAG, CUMSUM, MOVINGTOTAL and RANK along time, for each of the shapes of ../time-cubes.ts that the argument lists.
Arrays are reused where NumPy allows, and a cube with no NA is not searched for any."""
import json
import sys

import numpy as np
from budget_cube import median_ms


def cube_of(shape):
    c, b, a = np.ogrid[tuple(slice(1, size + 1) for size in shape['sizes'][::-1])]
    noise = ((a * 7919 + b * 10007 + c * 131 + a * b) % 46337) ** 2 % 1009
    return np.where(noise < round(1009 * shape['naShare']), np.nan, noise + 1)


class Series:
    def __init__(self, cube, axis, has_na):
        self.cube, self.axis, self.has_na = cube, axis, has_na
        self.out, self.spare = np.ones_like(cube), np.ones_like(cube)
        self.missing, self.empty = np.ones(cube.shape, bool), np.ones(cube.shape, bool)

    def part(self, start, stop=None):
        return (slice(None),) * self.axis + (slice(start, stop),)

    def zeros_for_na(self):
        """With no branch, which makes it several times faster than nan_to_num or where."""
        if not self.has_na:
            return self.cube
        np.isnan(self.cube, out=self.missing)
        np.fmax(self.cube, 0, out=self.spare)
        self.spare += np.fmin(self.cube, 0, out=self.out)
        return self.spare

    def blanked(self, empty):
        if self.has_na:
            np.copyto(self.out, np.nan, where=empty)
        return self.out

    def accumulate(self, operation, array, out):
        """Slice by slice where the slices are long: accumulate itself goes against the grain there."""
        if array.strides[self.axis] < 64 * array.itemsize:
            return operation.accumulate(array, self.axis, out=out)
        out[self.part(0, 1)] = array[self.part(0, 1)]
        for at in range(1, array.shape[self.axis]):
            operation(array[self.part(at, at + 1)], out[self.part(at - 1, at)], out=out[self.part(at, at + 1)])

    def TOTAL(self):
        sums = self.zeros_for_na().sum(self.axis)
        return np.where(self.missing.all(self.axis), np.nan, sums) if self.has_na else sums

    def LAG(self):
        self.out[self.part(0, 1)] = np.nan
        self.out[self.part(1)] = self.cube[self.part(0, -1)]
        return self.out

    def CUMSUM(self):
        self.accumulate(np.add, self.zeros_for_na(), self.out)
        if self.has_na:
            self.accumulate(np.logical_and, self.missing, self.empty)
        return self.blanked(self.empty)

    def window(self, operation, array, out):
        out[self.part(0, 1)] = array[self.part(0, 1)]
        operation(array[self.part(1)], array[self.part(0, -1)], out=out[self.part(1)])
        operation(out[self.part(2)], array[self.part(0, -2)], out=out[self.part(2)])

    def MOVINGTOTAL(self):
        self.window(np.add, self.zeros_for_na(), self.out)
        if self.has_na:
            self.window(np.logical_and, self.missing, self.empty)
        return self.blanked(self.empty)

    def RANK(self):
        """A slab at a time, to stay in the cache. NaN would keep argsort from its vector instructions."""
        values, ranks = np.moveaxis(self.cube, self.axis, -1), np.moveaxis(self.out, self.axis, -1)
        places = np.arange(1, values.shape[-1] + 1, dtype=np.int32)
        step = max(1, 30_000 // values[0].size)
        for at in range(0, len(values), step):
            slab = values[at : at + step]
            keys = np.fmin(np.negative(slab, order='C'), np.inf)
            order = np.argsort(keys, -1)
            ordered = np.take_along_axis(keys, order, -1)
            fresh = np.ones(keys.shape, bool)
            np.not_equal(ordered[..., 1:], ordered[..., :-1], out=fresh[..., 1:])
            np.put_along_axis(keys, order, np.maximum.accumulate(fresh * places, -1), -1)
            np.add(keys, slab * 0, out=ranks[at : at + step])
        return self.out


def measure(shape):
    cube = cube_of(shape)
    scattered = shape.get('scattered')
    status = np.flatnonzero(np.arange(1, cube.shape[2] + 1) ** 2 % 101 < 50)
    series = Series(cube.take(status, 2) if scattered else cube, 2 - shape['time'], shape['naShare'] > 0)
    result = np.ones_like(cube) if scattered else None

    def work(name):
        if scattered:
            cube.take(status, 2, out=series.cube, mode='clip')
        answer = getattr(series, name)()
        if scattered and name != 'TOTAL':
            result[..., status] = answer
        return answer

    figures = {}
    for name in ['TOTAL', 'LAG', 'CUMSUM', 'MOVINGTOTAL', 'RANK']:
        squares = float(np.nansum(work(name) ** 2))
        figures[name] = dict(squares=squares, ms=median_ms(lambda: work(name), runs=1 if cube.size > 1e7 else 3))
    return figures


print(json.dumps([measure(shape) for shape in json.loads(sys.argv[1])]))
