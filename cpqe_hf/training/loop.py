"""The Accelerate loop that trains every neural model."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device, set_seed
from torch import nn

from cpqe_hf.errors import CpQEError
from cpqe_hf.hardware import choose_device, has_fast_bf16
from cpqe_hf.training.checkpoint import load_checkpoint, save_checkpoint
from cpqe_hf.training.recipe import LoopSettings

T = TypeVar("T")
_MAX_GRADIENT_NORM = 1.0


@dataclass(frozen=True, slots=True)
class Step:
    number: int  # steps taken so far
    total: int
    epoch: int  # from 1
    loss: float


def make_accelerator(settings: LoopSettings, device_name: str | None) -> Accelerator:
    device = choose_device(device_name)
    if device.index is not None:
        os.environ["ACCELERATE_TORCH_DEVICE"] = str(device)  # Accelerate takes no device argument
    bf16 = settings.precision == "bf16" or (settings.precision == "auto" and has_fast_bf16(device))
    return Accelerator(cpu=device.type == "cpu", mixed_precision="bf16" if bf16 else "no")


def _rate_share(step: int, total: int, warmup_share: float) -> float:
    """Linear warm-up, then linear decay to zero."""
    warmup = max(1, round(warmup_share * total))
    return min((step + 1) / warmup, (total - step) / max(1, total - warmup), 1.0)


def run_steps(
    accelerator: Accelerator,
    model: nn.Module,
    epochs: Sequence[Sequence[T]],
    collate: Callable[[T], dict[str, torch.Tensor]],
    settings: LoopSettings,
    checkpoint: Path,
) -> Iterator[Step]:
    """Train the parameters that require gradients, yielding after each step.

    `epochs` holds each epoch's batches; a step gives one to each process. A run goes on from
    `checkpoint` if that exists, and ends with the same weights as if it had never stopped.
    """
    parameters = {name: p for name, p in model.named_parameters() if p.requires_grad}
    optimizer = torch.optim.AdamW(parameters.values(), weight_decay=settings.weight_decay)
    processes, rank = accelerator.num_processes, accelerator.process_index
    schedule = [
        (epoch, batches[(first + rank) % len(batches)], first + processes >= len(batches))
        for epoch, batches in enumerate(epochs, start=1)
        for first in range(0, len(batches), processes)
    ]
    total = len(schedule)
    done = load_checkpoint(checkpoint, parameters, optimizer, total) if checkpoint.exists() else 0
    prepared, optimizer = accelerator.prepare(model, optimizer)

    for step, (epoch, batch, ends_epoch) in enumerate(schedule[done:], start=done):
        # Seeding each step leaves no generator state to save.
        set_seed(hash((settings.seed, step, rank)) % 2**32)
        share = _rate_share(step, total, settings.warmup_share)
        optimizer.param_groups[0]["lr"] = settings.learning_rate * share
        prepared.train()
        loss = prepared(**send_to_device(collate(batch), accelerator.device)).loss
        if not loss.isfinite():
            raise CpQEError(f"the loss is {loss.item()} at step {step + 1}; lower learning_rate")
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(parameters.values(), _MAX_GRADIENT_NORM)
        optimizer.step()
        optimizer.zero_grad()
        due = ends_epoch or (step + 1) % settings.checkpoint_steps == 0
        if due and accelerator.is_main_process:
            save_checkpoint(checkpoint, parameters, optimizer, step + 1, total)
        yield Step(step + 1, total, epoch, loss.item())
