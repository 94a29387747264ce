"""AGGREGATE, ALLOCATE and a formula on the budget cube, level by level, with no temporary that can be avoided."""
import json

import numpy as np
from budget_cube import LEAVES, LEVELS, budget_cube, median_ms


def families(cube, axis, level, others):
    """The parents at a level, and their children with an extra axis for the family."""
    levels = LEVELS[axis]
    start = sum(levels[: level - 1])
    middle = start + levels[level - 1]
    parents = cube[others[:axis] + (slice(middle, middle + levels[level]),) + others[axis + 1 :]]
    children = cube[others[:axis] + (slice(start, middle),) + others[axis + 1 :]]
    shape = children.shape[:axis] + (levels[level], -1) + children.shape[axis + 1 :]
    return parents, children.reshape(shape)


def total(children, axis):
    # NumPy reduces a short last axis slowly, and einsum does not.
    return np.einsum("abcd->abc", children) if axis == 2 else children.sum(axis=axis + 1)


def aggregate_blind(cube):
    others = LEAVES
    for axis in (2, 1, 0):
        for level in range(1, len(LEVELS[axis])):
            parents, children = families(cube, axis, level, others)
            parents[...] = total(children, axis)
        others = others[:axis] + (slice(None),) + others[axis + 1 :]


def present(children):
    """The children with 0 for NA. It is exact, and unlike np.where or np.nansum it has no branch to mispredict."""
    zeroed = np.fmax(children, 0)
    zeroed += np.fmin(children, 0)
    return zeroed


def aggregate(cube):
    others = LEAVES
    for axis in (2, 1, 0):
        for level in range(1, len(LEVELS[axis])):
            parents, children = families(cube, axis, level, others)
            parents[...] = total(present(children), axis)
            parents[np.isnan(children).all(axis=axis + 1)] = np.nan
        others = others[:axis] + (slice(None),) + others[axis + 1 :]


def allocate(cube):
    others = tuple(slice(sum(levels[:-1]), None) for levels in LEVELS)
    for axis in (2, 1, 0):
        for level in range(len(LEVELS[axis]) - 1, 0, -1):
            parents, children = families(cube, axis, level, others)
            children *= np.expand_dims(parents / total(present(children), axis), axis + 1)
        others = others[:axis] + (slice(None),) + others[axis + 1 :]


def raise_top():
    cube[-3:, -1, -1] *= 1.1


def formula():
    np.multiply(cube, 1.1, out=c)
    np.add(c, b, out=c)


def long_formula():
    c[...] = (cube - b) * (cube + b) / (b + 1) + cube * 0.25 - b * 3


def choice():
    c[...] = np.where(cube > 700, cube * 0.9, b + cube * 0)


np.seterr(all="ignore")
full = budget_cube(0)
result = {"blindMs": median_ms(lambda: aggregate_blind(full)), "blindTotal": full.sum()}
cube = budget_cube()
result.update(aggregateMs=median_ms(lambda: aggregate(cube)), aggregateTotal=np.nansum(cube))
b, c = cube + 1, full
result.update(formulaMs=median_ms(formula), formulaTotal=np.nansum(c))
result.update(longMs=median_ms(long_formula), longTotal=np.nansum(c))
result.update(choiceMs=median_ms(choice), choiceTotal=np.nansum(c))
raise_top()
allocate(cube)
result.update(allocateTotal=np.nansum(cube * cube), allocateMs=median_ms(lambda: allocate(cube), raise_top))
print(json.dumps(result))
