"""Names for the kinds of array that pass between the layers."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating]
type Indices = NDArray[np.integer]
type Mask = NDArray[np.bool_]
