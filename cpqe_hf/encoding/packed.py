"""A pretrained cross-encoder that reads many pieces as one unpadded row."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AutoModel, PreTrainedConfig

from cpqe_hf.errors import InputError

ENCODER_TYPES = ("bert", "xlm-roberta")
_PACKED = "cpqe_packed"


def _packed_attention(
    module: nn.Module,
    query: Tensor,  # (1, heads, tokens, size)
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    piece_lengths: list[int],
    scaling: float,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[Tensor, None]:
    parts = zip(
        *(states.split(piece_lengths, dim=2) for states in (query, key, value)), strict=True
    )
    outputs = [
        scaled_dot_product_attention(q, k, v, dropout_p=dropout, scale=scaling).transpose(1, 2)
        for q, k, v in parts
    ]
    return torch.cat(outputs, dim=1), None


AttentionInterface.register(_PACKED, _packed_attention)


def build_encoder(config: PreTrainedConfig) -> Any:
    if config.model_type not in ENCODER_TYPES:
        raise InputError(
            f"the encoder is a {config.model_type} model; use one of {', '.join(ENCODER_TYPES)}"
        )
    return AutoModel.from_config(config, add_pooling_layer=False, attn_implementation=_PACKED)


def encode(
    encoder: Any, input_ids: Tensor, positions: Tensor, in_other: Tensor, piece_lengths: Tensor
) -> Tensor:
    """One vector per token: (tokens, hidden). No token sees another piece."""
    # RoBERTa-style encoders count positions from after their padding index.
    first_position = getattr(encoder.embeddings, "padding_idx", -1) + 1
    return encoder(
        input_ids=input_ids[None],
        position_ids=positions[None] + first_position,
        token_type_ids=in_other[None].long().clamp(max=encoder.config.type_vocab_size - 1),
        piece_lengths=piece_lengths.tolist(),
    ).last_hidden_state[0]
