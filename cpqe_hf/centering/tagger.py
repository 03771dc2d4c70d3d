"""The BERT-BiLSTM-CRF tagger of preferred centers (CpQE, section 3.2)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence, pad_sequence
from torchcrf import CRF
from transformers import AutoConfig, AutoModel, initialization
from transformers.utils import ModelOutput

from cpqe_hf.encoding.configuration import PairConfig
from cpqe_hf.encoding.matching import MATCH_FEATURES
from cpqe_hf.encoding.model import PairModel

OUTSIDE, BEGIN, INSIDE = range(3)

_REPEAT_FEATURES = 4
# The few match and repeat features would otherwise be lost among the encoder's hundreds.
_CUE_SCALE = 4.0
_FORBIDDEN = -10.0


class CpTaggerConfig(PairConfig):
    """The parts of a `CpTaggerModel`. docs/centers.md describes each field."""

    model_type = "cp-tagger"

    language: str = "zh"
    reads_following: bool = True
    lstm_size: int = 128
    dropout: float = 0.3


@dataclass
class CpTaggerOutput(ModelOutput):
    loss: Tensor | None = None
    emissions: Tensor | None = None  # (pieces, most words, 3)
    mask: Tensor | None = None  # (pieces, most words)


def _repeats(ids: Tensor, other_start: int, word_tokens: Tensor) -> Tensor:
    """Per word: is it in the next sentence; with the token before; with the one after; earlier."""
    same = ids[:, None] == ids
    same_with_next = same & same.roll((-1, -1), (0, 1))
    following = slice(other_start, len(ids) - 1)
    cues = [
        same[word_tokens, following].any(1),
        same_with_next[word_tokens - 1, following].any(1),
        same_with_next[word_tokens, following].any(1),
        same.tril(-1)[word_tokens].any(1),
    ]
    return torch.stack(cues, dim=1).float()


class CpTaggerModel(PairModel):
    """Tags each word O, B or I. `CenterFinder` and the pipeline run it on text."""

    config_class = CpTaggerConfig
    config: CpTaggerConfig
    base_model_prefix = "cp_tagger"
    _keep_in_fp32_modules_strict = ["_scale", "lstm", "tag_head", "crf"]  # noqa: RUF012

    def __init__(self, config: CpTaggerConfig) -> None:
        super().__init__(config)
        size = config.encoder_config.hidden_size + MATCH_FEATURES + _REPEAT_FEATURES
        self.dropout = nn.Dropout(config.dropout)
        self.lstm = nn.LSTM(size, config.lstm_size, bidirectional=True)
        self.tag_head = nn.Linear(2 * config.lstm_size, 3)
        self.crf = CRF(3, batch_first=True)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, CRF):
            transitions = torch.zeros(3, 3)
            transitions[OUTSIDE, INSIDE] = _FORBIDDEN
            initialization.copy_(module.transitions, transitions)
            initialization.copy_(module.start_transitions, transitions[OUTSIDE])
            initialization.zeros_(module.end_transitions)

    def forward(
        self,
        input_ids: Tensor,
        piece_lengths: Tensor,
        other_starts: Tensor,
        word_counts: Tensor,
        word_tokens: Tensor,
        labels: Tensor | None = None,  # (words,)
    ) -> CpTaggerOutput:
        features = self.features(input_ids, piece_lengths, other_starts, word_counts, word_tokens)
        counts = word_counts.tolist()
        pieces = input_ids.split(piece_lengths.tolist())
        repeats = list(map(_repeats, pieces, other_starts.tolist(), word_tokens.split(counts)))
        with torch.autocast(input_ids.device.type, enabled=False):
            cues = _CUE_SCALE * torch.cat([features.matches, 2 * torch.cat(repeats)], dim=1)
            words = torch.cat([self.dropout(features.words), cues], dim=1)
            states, _ = self.lstm(pack_sequence(words.split(counts), enforce_sorted=False))
            emissions = self.tag_head(pad_packed_sequence(states, batch_first=True)[0])
            mask = torch.arange(max(counts), device=words.device) < word_counts[:, None]
            loss = None
            if labels is not None:
                tags = pad_sequence(labels.split(counts), batch_first=True)
                loss = -self.crf(emissions, tags, mask, reduction="mean")
        return CpTaggerOutput(loss=loss, emissions=emissions, mask=mask)


AutoConfig.register(CpTaggerConfig.model_type, CpTaggerConfig)
AutoModel.register(CpTaggerConfig, CpTaggerModel)
