"""Random numbers that depend only on a stream and a key, so that any block can draw its own."""

import numpy as np
from numpy.typing import NDArray

from betahat.arrays import Floats, Integers


def mix(stream: int, keys: Integers) -> NDArray[np.uint64]:
    """SplitMix64 (Steele, Lea and Flood, 2014), whose every output can be had without those before it."""
    bits = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits += np.uint64((stream + 0x9E3779B97F4A7C15) % 2**64)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(multiplier)
    bits ^= bits >> np.uint64(31)
    return bits


def uniform(stream: int, keys: Integers) -> Floats:
    """A number inside (0, 1) for each key."""
    return ((mix(stream, keys) >> np.uint64(12)).view(np.int64) + 0.5) * 2.0**-52
