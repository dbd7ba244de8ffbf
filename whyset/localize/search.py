"""Choosing the slices whose evidence, less the cost of naming them, is greatest. A leaf's evidence counts once."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb, log
from typing import Self

import numpy as np

from whyset.common.errors import InputError
from whyset.localize.table import Floats, Ints, subdivide

# With more dimensions than this there are too many combinations, and a slice names at most three.
_FULL_DEPTH = 7
_MAX_CELLS = 70_000_000

MAX_CAUSES = 12
_MOST_SLICES_KEPT = 50_000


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


@dataclass(frozen=True, eq=False)
class Choice:
    number: int
    dimensions: tuple[int, ...]
    leaves: Ints
    gain: float


class Cover:
    """Some chosen slices, and the evidence that each other slice has in the leaves that remain."""

    def __init__(self, lattice: list[Cuboid], evidence: Floats, margin: float) -> None:
        self._evidence = evidence
        # Most slices could not pay for their name even if each leaf took the effect that suits it best.
        at_best = np.maximum(evidence.max(axis=0), 0).astype(np.float64)
        self._candidates: list[tuple[Cuboid, Ints, Ints]] = []
        for cuboid in lattice:
            hopeful = np.bincount(cuboid.slice_of_leaf, at_best, cuboid.count) > cuboid.cost + margin
            places = np.where(hopeful, np.cumsum(hopeful, dtype=np.int32), 0)
            self._candidates.append((cuboid, np.flatnonzero(hopeful), places))
        counts = [len(slices) for _, slices, _ in self._candidates]
        self._starts = np.cumsum([0, *counts])
        self._costs = np.repeat([cuboid.cost + margin for cuboid in lattice], counts)
        self._sums = self._sum(slice(None))
        self._covers = np.zeros(evidence.shape[1], np.int8)
        self.chosen: list[Choice] = []

    def copy(self) -> Self:
        twin = copy(self)
        twin._sums, twin._covers, twin.chosen = self._sums.copy(), self._covers.copy(), [*self.chosen]
        return twin

    def gain(self, number: int) -> float:
        return float(self._sums[:, number].max() - self._costs[number])

    def extend(self, barred: int | None = None, limit: int = MAX_CAUSES) -> float:
        """Add the best slice for as long as one pays for its name. Gives the gain."""
        total = 0.0
        while len(self.chosen) < limit and len(self._costs):
            gains = self._sums.max(axis=0) - self._costs
            if barred is not None:
                gains[barred] = 0
            number = int(gains.argmax())
            if gains[number] <= 0:
                break
            place = int(np.searchsorted(self._starts, number, side="right")) - 1
            cuboid, slices, _ = self._candidates[place]
            leaves = np.flatnonzero(cuboid.slice_of_leaf == slices[number - self._starts[place]])
            self._sums -= self._sum(leaves[self._covers[leaves] == 0])
            self._covers[leaves] += 1
            self.chosen.append(Choice(number, cuboid.dimensions, leaves, float(gains[number])))
            total += float(gains[number])
        return total

    def release(self, choice: Choice) -> None:
        self.chosen.remove(choice)
        self._covers[choice.leaves] -= 1
        self._sums += self._sum(choice.leaves[self._covers[choice.leaves] == 0])

    def _sum(self, leaves: Ints | slice) -> Floats:
        """The evidence of these leaves, by effect and candidate."""
        rows = self._evidence[:, leaves].astype(np.float64)
        sums = np.zeros((len(rows), self._starts[-1]))
        summed: list[tuple[Cuboid, Floats]] = []
        for index, (cuboid, slices, places) in reversed(list(enumerate(self._candidates))):
            if not len(slices):
                continue
            block = sums[:, self._starts[index] : self._starts[index + 1]]
            if cuboid.count > min(rows.shape[1] // 2, _MOST_SLICES_KEPT):
                block[:] = _sum_by(places[cuboid.slice_of_leaf[leaves]], rows, len(slices) + 1)[:, 1:]
                continue
            # Summing a finer cuboid's slices is far quicker than summing leaves.
            finer = [each for each in summed if {*cuboid.dimensions} < {*each[0].dimensions}]
            if finer:
                source, parts = min(finer, key=lambda each: each[0].count)
                whole = _sum_by(cuboid.slice_of_leaf[source.leaf_of_slice], parts, cuboid.count)
            else:
                whole = _sum_by(cuboid.slice_of_leaf[leaves], rows, cuboid.count)
            summed.append((cuboid, whole))
            block[:] = whole[:, slices]
        return sums


def _sum_by(groups: Ints, rows: Floats, count: int) -> Floats:
    groups = groups.astype(np.intp)
    if len(groups) > 1000:
        return np.array([np.bincount(groups, row, count) for row in rows], float)
    cells = groups + count * np.arange(len(rows))[:, None]
    return np.bincount(cells.ravel(), rows.ravel(), count * len(rows)).astype(float).reshape(len(rows), count)


def improve(cover: Cover) -> tuple[list[Choice], list[list[Choice]]]:
    """Try doing without each slice in turn. Gives the best choice and the runners-up, closest first.

    This splits a parent whose children do better, and drops children whose parent came later.
    """
    rivals: list[tuple[float, list[Choice]]] = []
    for choice in [*cover.chosen]:
        trial = cover.copy()
        trial.release(choice)
        loss = trial.gain(choice.number) - trial.extend(choice.number, min(len(cover.chosen) + 3, MAX_CAUSES))
        if loss < 0:
            rivals = [(behind - loss, chosen) for behind, chosen in [*rivals, (0, cover.chosen)]]
            cover = trial
        else:
            rivals.append((loss, trial.chosen))
    return cover.chosen, [chosen for _, chosen in sorted(rivals, key=lambda rival: rival[0])]
