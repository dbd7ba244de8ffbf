"""Array types, and numbering rows by their values."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]


def subdivide(groups: Ints, count: int, codes: Ints) -> tuple[Ints, int]:
    """Split `count` groups of rows by one more column. Gives each row's new group, and how many there are."""
    width = int(codes.max()) + 1
    pairs = groups.astype(np.int64) * width + codes
    if count * width > 16 * len(pairs):
        distinct, numbers = np.unique(pairs, return_inverse=True)
        return numbers.astype(np.int32), len(distinct)
    present = np.zeros(count * width, bool)
    present[pairs] = True
    ranks = np.cumsum(present, dtype=np.int32)
    return ranks[pairs] - 1, int(ranks[-1])
