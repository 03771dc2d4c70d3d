"""Scoring documents: text in, one result row per segment out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypedDict

import torch

from cpqe_hf.batching import chunks
from cpqe_hf.documents.types import Document, Segment
from cpqe_hf.encoding.pairs import Pair, default_batch_tokens, pack
from cpqe_hf.estimation.inputs import Cutter, Piece, layout
from cpqe_hf.estimation.model import BAD, CpQEModel, Reading
from cpqe_hf.hardware import has_fast_bf16
from cpqe_hf.text.words import Words, split_words

# Documents are read together until they hold this many segments, which bounds memory.
_GROUP_SEGMENTS = 2048
_DECIMALS = 4


class Span(TypedDict):
    start: int
    end: int
    probability: float


class Estimate(TypedDict):
    system: str
    doc_id: str
    seg_id: int
    source: str
    translation: str
    hter: float
    spans: list[Span]


@dataclass(frozen=True, slots=True)
class _Prepared:
    words: Words  # of the translation
    pieces: list[Piece]  # none where the answer is certain
    certain_hter: float = 0.0


class Estimator:
    """Runs a model on documents, with the encoder in bfloat16 where the hardware has it."""

    def __init__(
        self,
        model: CpQEModel,
        *,
        context: bool = True,
        batch_tokens: int | None = None,
        bf16: bool | None = None,
    ) -> None:
        self.model, self.context = model, context
        self.bf16 = has_fast_bf16(model.device) if bf16 is None else bf16
        self.cutter = Cutter(model)
        self.batch_tokens = batch_tokens or default_batch_tokens(model.device)

    def score(
        self, documents: Iterable[Document], on_progress: Callable[[float], None] = lambda _: None
    ) -> Iterator[list[Estimate]]:
        """Each document's rows, in order. `on_progress` gets the number of segments just done."""
        for group in chunks(documents, lambda d: len(d.segments), _GROUP_SEGMENTS):
            prepared = [[self._prepare(segment) for segment in d.segments] for d in group]
            pairs = [piece.pair for d in prepared for segment in d for piece in segment.pieces]
            # One autocast around all the batches converts each weight once.
            precision = torch.autocast(self.model.device.type, torch.bfloat16, enabled=self.bf16)
            with torch.no_grad(), precision:
                readings = self._read(pairs, sum(map(len, prepared)), on_progress)
            for document, segments in zip(group, prepared, strict=True):
                yield self._rows(document, segments, readings)

    def _prepare(self, segment: Segment) -> _Prepared:
        source, translation = split_words(segment.source), split_words(segment.translation)
        if not source or not translation:
            # Every word must be typed or deleted, unless there is none on either side.
            return _Prepared(translation, [], float(bool(source or translation)))
        if source.forms == translation.forms and not any(map(str.isalpha, "".join(source.forms))):
            return _Prepared(translation, [], 0.0)
        return _Prepared(translation, self.cutter.pieces(source, translation))

    def _read(
        self, pairs: list[Pair], segment_count: int, on_progress: Callable[[float], None]
    ) -> dict[Pair, Reading]:
        distinct = list(dict.fromkeys(pairs))
        readings = {}
        for batch in chunks(distinct, len, self.batch_tokens):
            reading = self.model.read_pieces(**pack(batch, self.model.device))
            word_logits = reading.word_logits.cpu().split([len(p.word_tokens) for p in batch])
            for pair, *parts in zip(
                batch, word_logits, reading.vectors, reading.estimates, strict=True
            ):
                readings[pair] = Reading(*parts)
            on_progress(segment_count * len(batch) / len(distinct))
        if not distinct:
            on_progress(segment_count)
        return readings

    @torch.no_grad()
    def _rates(self, segments: list[list[Piece]], readings: dict[Pair, Reading]) -> list[float]:
        if not segments:
            return []
        read = [readings[piece.pair] for pieces in segments for piece in pieces]
        documents = [segments] if self.context else [[pieces] for pieces in segments]
        rates = self.model.read_documents(
            torch.stack([reading.vectors for reading in read]),
            torch.stack([reading.estimates for reading in read]),
            **layout(documents, self.model.device),
        )
        return rates.clamp(0, 1).tolist()

    def _rows(
        self, document: Document, prepared: list[_Prepared], readings: dict[Pair, Reading]
    ) -> list[Estimate]:
        rates = iter(self._rates([p.pieces for p in prepared if p.pieces], readings))
        rows = []
        for seg_id, (segment, ready) in enumerate(zip(document.segments, prepared, strict=True), 1):
            if ready.pieces:
                hter = next(rates)
                logits = torch.cat([readings[piece.pair].word_logits for piece in ready.pieces])
                probabilities = logits[:, BAD].sigmoid().tolist()
            else:
                hter, probabilities = ready.certain_hter, [ready.certain_hter] * len(ready.words)
            rows.append(
                Estimate(
                    system=document.system,
                    doc_id=document.doc_id,
                    seg_id=seg_id,
                    source=segment.source,
                    translation=segment.translation,
                    hter=round(hter, _DECIMALS),
                    spans=_spans(ready.words, probabilities, self.model.config.span_threshold),
                )
            )
        return rows


def _spans(words: Words, probabilities: Sequence[float], threshold: float) -> list[Span]:
    """Each run of words that are likely to need editing, with their mean probability."""
    spans = []
    scored = zip(words.offsets, probabilities, strict=True)
    for likely, run in groupby(scored, key=lambda word: word[1] >= threshold):
        if likely:
            offsets, values = zip(*run, strict=True)
            probability = round(sum(values) / len(values), _DECIMALS)
            spans.append(Span(start=offsets[0][0], end=offsets[-1][1], probability=probability))
    return spans
