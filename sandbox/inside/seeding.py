"""Give a job random numbers of its own, which the same seed brings back."""

from __future__ import annotations

import random

import numpy as np


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    # Every NumPy generator made without a seed, default_rng() included, draws its entropy from this function.
    np.random.bit_generator.randbits = random.Random(f"entropy {seed}").getrandbits  # type: ignore[attr-defined]
