"""CpQE: an inner extractor, heads for words and sentences, and a layer over the document."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, huber_loss
from transformers import AutoConfig, AutoModel, initialization
from transformers.utils import ModelOutput

from cpqe_hf.encoding.matching import MATCH_FEATURES
from cpqe_hf.encoding.model import PairModel
from cpqe_hf.estimation.configuration import CpQEConfig
from cpqe_hf.estimation.context import DocumentLayer

BAD, GAP = 0, 1  # columns of the word logits: needs editing; has words missing beside it

# An untrained head starts from typical rates, so that its first steps go to what differs.
_TYPICAL_WORD_LOGITS = (-1.6, -3.1)
_TYPICAL_HTER = 0.24
# Adam moves every weight at one pace, so these set how fast each head learns.
_WORD_SCALE, _MATCH_SCALE, _SENTENCE_SCALE = 0.5, 3.0, 0.04
_INITIAL_MATCH_WEIGHT = -0.04  # a better match makes an edit less likely
# Past this an error counts linearly, so that rewritten and made-up rows do not drown the rest.
_SQUARED_ERROR_LIMIT = 0.25
_SENTENCE_LOSS_WEIGHT = 3.0


class Reading(NamedTuple):
    """What the model makes of each piece alone."""

    word_logits: Tensor  # (words, 2)
    vectors: Tensor  # (pieces, 2 * hidden)
    estimates: Tensor  # (pieces, 2): HTER from the word tags, and from the sentence vector


@dataclass
class CpQEOutput(ModelOutput):
    loss: Tensor | None = None
    hter: Tensor | None = None  # (segments,), not clipped
    word_logits: Tensor | None = None  # (words, 2)


def _group_sum(values: Tensor, groups: Tensor, count: int) -> Tensor:
    return values.new_zeros(count, *values.shape[1:]).index_add(0, groups, values)


def _group_mean(values: Tensor, groups: Tensor, count: int) -> Tensor:
    sizes = torch.bincount(groups, minlength=count).clamp(min=1)
    return _group_sum(values, groups, count) / sizes[:, None]


def _per_segment(values: Tensor, piece_segments: Tensor, piece_weights: Tensor) -> Tensor:
    return _group_sum(values * piece_weights, piece_segments, int(piece_segments[-1]) + 1)


class CpQEModel(PairModel):
    """Estimates each segment's HTER. `Estimator` and the pipeline run it on text."""

    config_class = CpQEConfig
    config: CpQEConfig
    base_model_prefix = "cpqe"
    _keep_in_fp32_modules_strict = ["_head", "_scale", "document_layer"]  # noqa: RUF012

    def __init__(self, config: CpQEConfig) -> None:
        super().__init__(config)
        hidden = config.encoder_config.hidden_size
        self.word_head = nn.Linear(hidden, 2)
        self.match_head = nn.Linear(MATCH_FEATURES, 2, bias=False)
        self.tag_scale = nn.Linear(2, 1)
        self.sentence_head = nn.Linear(2 * hidden, 1)
        self.document_layer = DocumentLayer(2 * hidden, config.context_size, config.context_radius)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        # Unlike torch's, these functions leave loaded weights alone.
        if module is self.match_head:
            initialization.constant_(self.match_head.weight, _INITIAL_MATCH_WEIGHT)

    def read_pieces(
        self,
        input_ids: Tensor,
        piece_lengths: Tensor,
        other_starts: Tensor,
        word_counts: Tensor,
        word_tokens: Tensor,
    ) -> Reading:
        features = self.features(input_ids, piece_lengths, other_starts, word_counts, word_tokens)
        count = len(piece_lengths)
        with torch.autocast(input_ids.device.type, enabled=False):
            word_logits = (
                features.words.new_tensor(_TYPICAL_WORD_LOGITS)
                + _WORD_SCALE * self.word_head(features.words)
                + _MATCH_SCALE * self.match_head(features.matches)
            )
            rates = _group_mean(word_logits.sigmoid(), torch.repeat_interleave(word_counts), count)
            from_tags = rates.sum(-1, keepdim=True) + self.tag_scale(rates)
            # The translation's mean beside the source's, where an omission shows.
            vectors = _group_mean(features.tokens, features.halves, 2 * count).view(count, -1)
            from_vector = _TYPICAL_HTER + _SENTENCE_SCALE * self.sentence_head(vectors)
            estimates = torch.cat([from_tags, from_vector], dim=-1)
        # With no translation, or no source, every word must be typed or deleted.
        one_sided = (word_counts == 0) | (other_starts == piece_lengths - 1)
        return Reading(word_logits, vectors, estimates.masked_fill(one_sided[:, None], 1.0))

    def read_documents(
        self,
        vectors: Tensor,
        estimates: Tensor,
        piece_documents: Tensor,  # (pieces,), in reading order like the other two
        piece_segments: Tensor,
        piece_weights: Tensor,
    ) -> Tensor:
        """Each segment's HTER, from its pieces' `Reading` and their neighbours'."""
        with torch.autocast(vectors.device.type, enabled=False):
            alone = torch.lerp(estimates[:, 1], estimates[:, 0], self.config.tag_share)
            in_context = self.document_layer(_SENTENCE_SCALE * vectors, alone, piece_documents)
        return _per_segment(in_context, piece_segments, piece_weights)

    def forward(
        self,
        input_ids: Tensor,
        piece_lengths: Tensor,
        other_starts: Tensor,
        word_counts: Tensor,
        word_tokens: Tensor,
        piece_documents: Tensor,
        piece_segments: Tensor,
        piece_weights: Tensor,
        labels: Tensor | None = None,  # (segments,), true HTER
        word_labels: Tensor | None = None,  # (words, 2)
    ) -> CpQEOutput:
        """The loss is the paper's squared error (Eq. 13), made robust, plus the word tags'."""
        reading = self.read_pieces(input_ids, piece_lengths, other_starts, word_counts, word_tokens)
        segments = (piece_segments, piece_weights)
        hter = self.read_documents(reading.vectors, reading.estimates, piece_documents, *segments)
        loss = None
        if labels is not None:
            # Each head also answers alone; otherwise one learns to cancel the other.
            alone = [_per_segment(estimates, *segments) for estimates in reading.estimates.T]
            errors = torch.stack(
                [
                    huber_loss(estimate, labels, delta=_SQUARED_ERROR_LIMIT)
                    for estimate in (hter, *alone)
                ]
            )
            loss = _SENTENCE_LOSS_WEIGHT * errors.sum()
            if word_labels is not None:
                loss = loss + 2 * binary_cross_entropy_with_logits(reading.word_logits, word_labels)
        return CpQEOutput(loss=loss, hter=hter, word_logits=reading.word_logits)


AutoConfig.register(CpQEConfig.model_type, CpQEConfig)
AutoModel.register(CpQEConfig, CpQEModel)
