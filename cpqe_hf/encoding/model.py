from os import PathLike
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from cpqe_hf.encoding import storage
from cpqe_hf.encoding.configuration import PairConfig
from cpqe_hf.encoding.matching import MATCH_FEATURES, match_features
from cpqe_hf.encoding.packed import build_encoder, encode
from cpqe_hf.encoding.scaling import Standardize


class Features(NamedTuple):
    """Standardised, and in float32 whatever the encoder runs in."""

    tokens: Tensor  # (tokens, hidden)
    halves: Tensor  # (tokens,): 2p in the tagged text of piece p, 2p + 1 in its other text
    words: Tensor  # (words, hidden)
    matches: Tensor  # (words, MATCH_FEATURES)


class PairModel(PreTrainedModel):
    """Reads a text beside another, to say something about each word of the first."""

    _supports_sdpa = True
    _no_split_modules = ["BertLayer", "XLMRobertaLayer"]  # noqa: RUF012

    # It travels with the model, so that a saved folder is complete.
    tokenizer: PreTrainedTokenizerBase | None = None

    def __init__(self, config: PairConfig) -> None:
        super().__init__(config)
        self.encoder = build_encoder(config.encoder_config)
        self.state_scale = Standardize(config.encoder_config.hidden_size)
        self.match_scale = Standardize(MATCH_FEATURES)

    def features(
        self,
        input_ids: Tensor,  # (tokens,)
        piece_lengths: Tensor,  # (pieces,)
        other_starts: Tensor,  # (pieces,)
        word_counts: Tensor,  # (pieces,)
        word_tokens: Tensor,  # (words,), each counted from the start of its piece
    ) -> Features:
        piece_starts = piece_lengths.cumsum(0) - piece_lengths
        token_pieces = torch.repeat_interleave(piece_lengths)
        positions = torch.arange(len(input_ids), device=input_ids.device)
        positions = positions - piece_starts[token_pieces]
        in_other = positions >= other_starts[token_pieces]
        states = encode(self.encoder, input_ids, positions, in_other, piece_lengths)
        with torch.autocast(states.device.type, enabled=False):
            states = self.state_scale(states.float())
            matches = match_features(states, piece_lengths, other_starts, word_counts, word_tokens)
        words = states[piece_starts.repeat_interleave(word_counts) + word_tokens]
        return Features(states, 2 * token_pieces + in_other, words, self.match_scale(matches))

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a full or a slim folder. `base=FOLDER` gives a slim model a local encoder."""
        path = pretrained_model_name_or_path
        return storage.load(super().from_pretrained, cls.config_class, path, *args, **kwargs)

    def save_pretrained(self, save_directory: str | PathLike, *args: Any, **kwargs: Any) -> None:
        """Write every weight and the tokenizer, so that the folder loads with no network."""
        if self.tokenizer is not None:
            self.tokenizer.save_pretrained(save_directory)
        super().save_pretrained(save_directory, *args, **kwargs)
