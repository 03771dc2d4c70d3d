"""Pearson's correlation (CpQE, Eq. 15), and its bootstrap interval over documents."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from cpqe_hf.errors import InputError

# After standardising, a variance below this is rounding noise: the values are constant.
_NO_VARIANCE = 1e-12


def _moments(first: Sequence[float], second: Sequence[float]) -> NDArray[np.float64]:
    """Per pair: 1, x, y, xx, yy, xy. Any sum of these rows gives a correlation."""
    if len(first) != len(second):
        raise InputError(f"cannot correlate {len(first)} values with {len(second)}")
    values = np.array([first, second], dtype=np.float64)
    if not np.isfinite(values).all():
        raise InputError("cannot correlate values that are NaN or infinite")
    if values.size:
        values -= values[:, :1].copy()
        values /= np.maximum(np.abs(values).max(axis=1, keepdims=True), np.finfo(float).tiny)
    x, y = values
    return np.stack([np.ones_like(x), x, y, x * x, y * y, x * y], axis=-1)


def _correlation(sums: NDArray[np.float64]) -> float | None:
    _, x, y, xx, yy, xy = sums / max(sums[0], 1)
    x_variance, y_variance = xx - x * x, yy - y * y
    if min(x_variance, y_variance) < _NO_VARIANCE:
        return None
    return float(np.clip((xy - x * y) / np.sqrt(x_variance * y_variance), -1, 1))


def pearson(first: Sequence[float], second: Sequence[float]) -> float | None:
    """None if either side is constant, since the correlation is then undefined."""
    return _correlation(_moments(first, second).sum(axis=0))


def pearson_interval(
    first: Sequence[float],
    second: Sequence[float],
    documents: Sequence[Hashable],
    *,
    samples: int = 2000,
    seed: int = 0,
) -> tuple[float, float] | None:
    """A 95% percentile interval. Whole documents are resampled, as their rows are related."""
    numbers = {document: number for number, document in enumerate(dict.fromkeys(documents))}
    if len(numbers) < 2:
        return None
    sums = np.zeros((len(numbers), 6))
    np.add.at(sums, [numbers[document] for document in documents], _moments(first, second))
    generator = np.random.default_rng(seed)
    draws = (generator.integers(len(sums), size=len(sums)) for _ in range(samples))
    found = [r for draw in draws if (r := _correlation(sums[draw].sum(axis=0))) is not None]
    if not found:
        return None
    low, high = np.percentile(found, [2.5, 97.5])
    return float(low), float(high)
