"""The array types, and the one constant, that every layer uses."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

# The fractional parts of its multiples are evenly spread and never repeat: randomness with no generator.
GOLDEN = 0.6180339887498949
