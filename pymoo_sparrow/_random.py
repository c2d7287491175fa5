"""Random draws for compiled code (SplitMix64).

Handing a NumPy Generator to a kernel costs more than a whole generation of moves, so each run
seeds one of these streams from pymoo's `random_state`.
"""

import math

import numpy as np

from pymoo_sparrow._jit import inner

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def new_stream(random_state: np.random.Generator) -> np.ndarray:
    return random_state.integers(0, 2**64, size=1, dtype=np.uint64)


@inner
def scramble(value: int | np.uint64) -> np.uint64:
    """Spread a number's bits over 64; sums of these serve as order-free hashes of sets."""
    z = np.uint64(value) + _GOLDEN
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inner
def uniform(stream: np.ndarray) -> float:
    """A draw from the open interval (0, 1)."""
    stream[0] += _GOLDEN
    return (int(np.int64(scramble(stream[0]) >> np.uint64(12))) + 0.5) * 2.0**-52


@inner
def below(stream: np.ndarray, n: int) -> int:
    return int(uniform(stream) * n)


@inner
def sign(stream: np.ndarray) -> float:
    return 2.0 * int(2 * uniform(stream)) - 1.0


@inner
def normal(stream: np.ndarray) -> float:
    return math.sqrt(-2 * math.log(uniform(stream))) * math.cos(2 * math.pi * uniform(stream))


@inner
def weibull(stream: np.ndarray, shape: float, scale: float) -> float:
    return scale * (-math.log(uniform(stream))) ** (1 / shape)


@inner
def shuffle_front(stream: np.ndarray, values: np.ndarray, size: int, wanted: int) -> None:
    """Move `wanted` distinct random entries of `values[:size]` to the front."""
    for i in range(min(wanted, size)):
        j = i + below(stream, size - i)
        values[i], values[j] = values[j], values[i]
