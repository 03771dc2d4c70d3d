"""Low-rank adapters (Hu et al. 2021) over a frozen encoder, and the slim folder that holds them."""

from copy import deepcopy
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from transformers import PreTrainedModel

from cpqe_hf.estimation.storage import ADAPTER_DOWN, ADAPTER_UP, DELTA_NAME
from cpqe_hf.files import replacing

_SCALE = 2.0


class AdaptedLinear(nn.Module):
    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = frozen.weight, frozen.bias
        bound = frozen.in_features**-0.5
        self.lora_A = nn.Parameter(torch.empty(rank, frozen.in_features).uniform_(-bound, bound))
        self.lora_B = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        outputs = nn.functional.linear(rows, self.weight, self.bias)
        narrow = nn.functional.linear(rows, self.lora_A)
        # In place, to spare a pass over the outputs; autocast leaves in-place calls alone.
        outputs.addmm_(narrow, self.lora_B.T.to(narrow.dtype), alpha=_SCALE)
        return outputs.unflatten(0, inputs.shape[:-1])


def add_adapters(module: nn.Module, rank: int) -> None:
    """Adapt every linear layer inside `module`."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, AdaptedLinear(child, rank))
        else:
            add_adapters(child, rank)


def save_slim(model: PreTrainedModel, folder: Path) -> None:
    """Write what was trained. Half precision is ample for adapters, and halves the wheel."""
    frozen = {name for name, parameter in model.named_parameters() if not parameter.requires_grad}
    delta = {name: value.cpu() for name, value in model.state_dict().items() if name not in frozen}
    for name, tensor in delta.items():
        if name.endswith((ADAPTER_DOWN, ADAPTER_UP)):
            delta[name] = (tensor * (_SCALE if name.endswith(ADAPTER_UP) else 1)).half()
    with replacing(folder / DELTA_NAME) as scratch:
        save_file(delta, scratch)
    config = deepcopy(model.config)
    config.slim, config.architectures = True, [type(model).__name__]
    config.save_pretrained(folder)
