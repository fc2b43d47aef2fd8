"""When a circuit's input pools fire."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Schedule:
    """Input volleys: the pool with number ``pools[k]`` fires at tick ``ticks[k]``, in time order.

    The run lasts `duration` ticks, unless the decoder ends it sooner.
    """

    pools: NDArray[np.intp]
    ticks: NDArray[np.float64]
    duration: float
