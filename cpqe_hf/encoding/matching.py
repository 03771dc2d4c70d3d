"""How well each word finds a counterpart in the other text.

An encoder puts a word near its translation or its paraphrase before any training of ours, and
a few thousand rows are too few for the heads to discover that by themselves.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize

MATCH_FEATURES = 5


def _piece_matches(states: Tensor, other_start: int, word_tokens: Tensor) -> Tensor:
    if not len(word_tokens):
        return states.new_zeros(0, MATCH_FEATURES)
    # The last token is a separator, and stands in only where the other text has no words.
    other = states[other_start : max(len(states) - 1, other_start + 1)]
    words = states[word_tokens]
    similarity = words @ other.T  # (words, other tokens)
    best = similarity.amax(1)
    overall = normalize(words.mean(0), dim=0) @ normalize(other.mean(0), dim=0)
    whole = torch.stack([best.mean(), similarity.amax(0).mean(), overall])
    return torch.cat([best[:, None], similarity.mean(1, True), whole.expand(len(words), -1)], 1)


def match_features(
    states: Tensor,
    piece_lengths: Tensor,
    other_starts: Tensor,
    word_counts: Tensor,
    word_tokens: Tensor,
) -> Tensor:
    """Cosines, (words, 5): the word's best and mean match; its piece's precision, recall, whole."""
    pieces = zip(
        normalize(states, dim=-1).split(piece_lengths.tolist()),
        other_starts.tolist(),
        word_tokens.split(word_counts.tolist()),
        strict=True,
    )
    return torch.cat([_piece_matches(*piece) for piece in pieces])
