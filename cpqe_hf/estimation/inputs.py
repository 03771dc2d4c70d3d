"""From text to the model's tensors."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from transformers import PreTrainedTokenizerBase

from cpqe_hf.text.pieces import cut_pieces
from cpqe_hf.text.words import Words, spell_out, text_length

Batch = dict[str, torch.Tensor]


@dataclass(frozen=True, slots=True)
class Piece:
    """One pass through the encoder: part of a translation, then the source that goes with it."""

    input_ids: tuple[int, ...]
    source_start: int  # the first token of the source's half
    word_tokens: tuple[int, ...]  # the first token of each translated word
    weight: float  # its share of the segment


@dataclass(frozen=True, slots=True)
class _Side:
    """One side's tokens. Word w covers ids[starts[w]:stops[w]]; words may share a token."""

    ids: list[int]
    starts: list[int]
    stops: list[int]

    def tokens(self, words: range) -> list[int]:
        return self.ids[self.starts[words[0]] : self.stops[words[-1]]] if words else []


class PairEncoder:
    def __init__(self, tokenizer: PreTrainedTokenizerBase, window: int) -> None:
        self._backend = tokenizer.backend_tokenizer
        self._unknown = tokenizer.unk_token_id
        # An empty pair shows the special tokens: one before, one after, and the rest between.
        self._open, *self._between, self._close = tokenizer([""], [""])["input_ids"][0]
        self._room = window - len(self._between) - 2

    def pieces(self, source: Words, translation: Words) -> list[Piece]:
        """The pieces of one segment, which has words on both sides."""
        left, right = self._tokenize(source), self._tokenize(translation)
        spans = cut_pieces(
            source.forms,
            translation.forms,
            lambda s, t: len(left.tokens(s)) + len(right.tokens(t)) <= self._room,
        )
        # The longer side bounds the edits: an omission is all typed, an invention all deleted.
        lengths = [
            max(
                text_length(source.forms[s.start : s.stop]),
                text_length(translation.forms[t.start : t.stop]),
            )
            for s, t in spans
        ]
        total, pieces = sum(lengths), []
        for (s, t), length in zip(spans, lengths, strict=True):
            first = (self._open, *right.tokens(t), *self._between)
            word_tokens = tuple(1 + right.starts[word] - right.starts[t.start] for word in t)
            input_ids = (*first, *left.tokens(s), self._close)
            pieces.append(Piece(input_ids, len(first), word_tokens, length / total))
        return pieces

    def _tokenize(self, words: Words) -> _Side:
        text, word_starts = spell_out(words.forms)
        self._backend.no_truncation()
        self._backend.no_padding()
        encoding = self._backend.encode(text, add_special_tokens=False)
        ids = encoding.ids or [self._unknown]
        token_ends = [end for _, end in encoding.offsets]
        starts = [min(bisect_right(token_ends, start), len(ids) - 1) for start in word_starts]
        starts[0] = 0
        stops = [max(a + 1, b) for a, b in zip(starts, [*starts[1:], len(ids)], strict=True)]
        return _Side(ids, starts, stops)


def pack(pieces: Sequence[Piece]) -> Batch:
    """The pieces end to end, with no padding."""
    return {
        "input_ids": torch.tensor(list(chain.from_iterable(p.input_ids for p in pieces))),
        "piece_lengths": torch.tensor([len(p.input_ids) for p in pieces]),
        "source_starts": torch.tensor([p.source_start for p in pieces]),
        "word_counts": torch.tensor([len(p.word_tokens) for p in pieces]),
        "word_tokens": torch.tensor(
            list(chain.from_iterable(p.word_tokens for p in pieces)), dtype=torch.long
        ),
    }


def layout(documents: Sequence[Sequence[Sequence[Piece]]]) -> Batch:
    """Where each piece belongs, for documents of segments of pieces."""
    segments = [(d, segment) for d, document in enumerate(documents) for segment in document]
    places = [(d, s, piece.weight) for s, (d, pieces) in enumerate(segments) for piece in pieces]
    piece_documents, piece_segments, piece_weights = zip(*places, strict=True)
    return {
        "piece_documents": torch.tensor(piece_documents),
        "piece_segments": torch.tensor(piece_segments),
        "piece_weights": torch.tensor(piece_weights),
    }
