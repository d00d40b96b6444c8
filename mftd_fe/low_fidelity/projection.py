"""The smoothed Heaviside step about 0.5, which turns a filtered field black and white."""

import numpy as np

from mftd_fe.arrays import Floats


def project(filtered: Floats, sharpness: float) -> tuple[Floats, Floats]:
    """1/2 + tanh(sharpness (filtered - 1/2)) / (2 tanh(sharpness / 2)), and its slope. At sharpness 0, the identity."""
    if sharpness == 0:
        return np.clip(filtered, 0, 1), np.ones_like(filtered)
    step, span = np.tanh(sharpness * (filtered - 0.5)), 2 * np.tanh(sharpness / 2)
    return np.clip(0.5 + step / span, 0, 1), sharpness / span * (1 - step * step)
