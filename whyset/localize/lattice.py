"""Every slice of the leaves, and what it costs to name one."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb, log

import numpy as np

from whyset.errors import InputError
from whyset.localize.arrays import Ints, subdivide

# With more dimensions than this there are too many combinations, and a slice names at most three.
_FULL_DEPTH = 7
_MAX_CELLS = 70_000_000


@dataclass(frozen=True)
class Cuboid:
    """The slices that one combination of dimensions makes."""

    dimensions: tuple[int, ...]
    slice_of_leaf: Ints
    count: int
    cost: float
    """In nats: to say how many dimensions, which ones, and which of their slices."""

    @cached_property
    def leaf_of_slice(self) -> Ints:
        """Any one leaf of each slice."""
        leaves = np.empty(self.count, np.int32)
        leaves[self.slice_of_leaf] = np.arange(len(self.slice_of_leaf), dtype=np.int32)
        return leaves


def cuboids(codes: Ints) -> list[Cuboid]:
    """From a row of codes for each dimension. The first cuboid has no dimension: its one slice is everything."""
    varying = [index for index, row in enumerate(codes) if row.min() < row.max()]
    lattice: dict[tuple[int, ...], Cuboid] = {(): Cuboid((), np.zeros(codes.shape[1], np.int32), 1, 0.0)}
    for depth in range(1, (len(varying) if len(varying) <= _FULL_DEPTH else 3) + 1):
        for dimensions in combinations(varying, depth):
            parents = [lattice.get(fewer) for fewer in combinations(dimensions, depth - 1)]
            if not (parent := parents[0]) or not all(parents):
                continue
            slices, count = subdivide(parent.slice_of_leaf, parent.count, codes[dimensions[-1]])
            # A dimension that the others imply, as a POP implies its province, makes no new slice.
            if all(each and each.count < count for each in parents):
                cost = depth * log(2) + log(comb(len(varying), depth)) + log(count)
                lattice[dimensions] = Cuboid(dimensions, slices, count, cost)
            if len(lattice) * len(slices) > _MAX_CELLS:
                raise InputError(
                    f"{len(varying)} dimensions are too many for {len(slices):,} distinct rows. Choose fewer."
                )
    return list(lattice.values())
