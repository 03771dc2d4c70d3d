"""Finding centers in documents, by any method."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Protocol, TypedDict

Span = tuple[int, int]  # code points


class CenterFinder(Protocol):
    def find(self, pairs: Sequence[tuple[str, str]]) -> list[list[Span]]:
        """The centers of each sentence, given as (sentence, following sentence)."""


class CenterRow(TypedDict):
    doc_id: str
    seg_id: int
    text: str
    centers: list[list[int]]


def find_centers(finder: CenterFinder, documents: Sequence[Sequence[str]]) -> list[list[CenterRow]]:
    """Each document's rows. Nothing follows a last sentence, so it has no center (section 4.2)."""
    found = iter(finder.find([pair for texts in documents for pair in pairwise(texts)]))
    return [
        [
            CenterRow(
                doc_id=str(doc_id),
                seg_id=seg_id,
                text=text,
                centers=list(map(list, next(found))) if seg_id < len(texts) else [],
            )
            for seg_id, text in enumerate(texts, start=1)
        ]
        for doc_id, texts in enumerate(documents, start=1)
    ]


def join_tagged(offsets: Iterable[Span], begins: Iterable[bool | None]) -> list[Span]:
    """Spans from words that begin one (True), continue one (False) or are outside (None)."""
    spans: list[Span] = []
    is_open = False
    for (start, end), begin in zip(offsets, begins, strict=True):
        if begin is not None:
            spans.append((spans.pop()[0] if is_open and not begin else start, end))
        is_open = begin is not None
    return spans
