"""Standardising features, whose scale differs widely between encoders and between layers."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

_MIN_DEVIATION = 1e-3


class Standardize(nn.Module):
    """Zero mean and unit variance per column, by statistics that are fixed before training."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("deviation", torch.ones(size))
        self.fitting = False

    def forward(self, rows: Tensor) -> Tensor:
        if self.fitting:
            self.mean.copy_(rows.mean(0))
            self.deviation.copy_(rows.std(0, correction=0).clamp(min=_MIN_DEVIATION))
        return (rows - self.mean) / self.deviation


@contextmanager
def fitting_scales(model: nn.Module) -> Iterator[None]:
    """A forward pass inside this block sets the statistics of every `Standardize` in `model`."""
    layers = [module for module in model.modules() if isinstance(module, Standardize)]
    for layer in layers:
        layer.fitting = True
    try:
        with torch.no_grad():
            yield
    finally:
        for layer in layers:
            layer.fitting = False
