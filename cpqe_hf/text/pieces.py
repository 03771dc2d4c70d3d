"""Cutting a source and its translation into parallel pieces that an encoder can read whole."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

from cpqe_hf.text.words import content_length

Piece = tuple[range, range]  # word positions in the source and in the translation

_SENTENCE_ENDS = frozenset(".!?")
_CLAUSE_ENDS = _SENTENCE_ENDS | frozenset(",;:")
_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "prof", "st", "no", "co", "ltd", "inc", "vs"})
_MAX_MERGED_SENTENCES = 5
_SEARCH_RADIUS = 12
_MERGE_COST = 0.6
# Variance of the difference between the two sides' lengths, per unit of length.
_LENGTH_VARIANCE = 1.0


def sentence_bounds(forms: list[str]) -> list[int]:
    """Word positions where sentences start, then the number of words."""
    bounds, quoted, ended = [0], False, False
    for position, form in enumerate(forms):
        closes = form in _SENTENCE_ENDS or form == ")" or (form == '"' and quoted)
        if ended and not closes:
            bounds.append(position)
            ended = False
        quoted ^= form == '"'
        if form in _SENTENCE_ENDS and position and not _is_inner_dot(forms, position):
            ended = True
    return [*bounds, len(forms)]


def _is_inner_dot(forms: list[str], position: int) -> bool:
    before, after = forms[position - 1], "".join(forms[position + 1 : position + 2])
    is_initial = len(before) == 1 and before.isascii() and before.isalpha()
    is_decimal = before.isdigit() and after.isdigit() and len(after) < 4
    return forms[position] == "." and (is_initial or is_decimal or before in _ABBREVIATIONS)


def _running_length(forms: list[str]) -> list[float]:
    return list(accumulate(map(content_length, forms), initial=0.0))


def _mismatch(source_length: float, translation_length: float) -> float:
    # Heavy-tailed, so that an omission is charged to one pair rather than spread over many.
    variance = _LENGTH_VARIANCE * (source_length + translation_length) / 2
    return 2 * math.log1p((source_length - translation_length) ** 2 / variance / 4)


def _pair_sentences(source: list[float], translation: list[float]) -> list[tuple[int, int]]:
    """Which sentence bounds correspond, given the running length at each (Gale and Church 1993)."""
    end = (len(source) - 1, len(translation) - 1)
    # For each source bound: translation bound -> (cost, the pair of bounds before it).
    best: list[dict[int, tuple[float, tuple[int, int]]]] = [{0: (0.0, (0, 0))}]

    def arrive(i: int, j: int, earliest: int) -> tuple[float, tuple[int, int]] | None:
        options = (
            (
                cost
                + _mismatch(source[i] - source[h], translation[j] - translation[k])
                + _MERGE_COST * (i - h + j - k - 2),
                (h, k),
            )
            for h in range(earliest, i)
            for k, (cost, _) in best[h].items()
            if k < j
        )
        return min(options, default=None)

    for i in range(1, end[0]):
        centre = bisect_left(translation, source[i] / source[-1] * translation[-1])
        nearby = range(max(1, centre - _SEARCH_RADIUS), min(end[1], centre + _SEARCH_RADIUS))
        earliest = max(0, i - _MAX_MERGED_SENTENCES)
        best.append({j: found for j in nearby if (found := arrive(i, j, earliest))})
    best.append({end[1]: arrive(*end, earliest=0) or (0.0, (0, 0))})
    path = [end]
    while path[-1] != (0, 0):
        i, j = path[-1]
        path.append(best[i][j][1])
    return path[::-1]


def _middle(forms: list[str], lengths: list[float], span: range, share: float) -> int:
    """Where to cut `span` so that `share` of it comes first: after punctuation, if some is near."""
    total = lengths[span.stop] - lengths[span.start]
    goal = lengths[span.start] + share * total

    def distance(cut: int) -> float:
        return abs(lengths[cut] - goal) - (total / 8 if forms[cut - 1] in _CLAUSE_ENDS else 0)

    return min(span[1:], key=distance, default=span.stop)


def cut_pieces(
    source: list[str], translation: list[str], fits: Callable[[range, range], bool]
) -> list[Piece]:
    """Pieces that cover both sides in order: sentence pairs, halved until each `fits`.

    Neither side may be empty. Halving a side of one word leaves a piece with that side empty.
    """
    source_lengths, translation_lengths = _running_length(source), _running_length(translation)

    def halve(left: range, right: range) -> Iterator[Piece]:
        if fits(left, right) or (len(left) <= 1 and len(right) <= 1):
            yield left, right
            return
        i = _middle(source, source_lengths, left, 0.5)
        share = 0.5
        if i < left.stop:
            start = source_lengths[left.start]
            share = (source_lengths[i] - start) / (source_lengths[left.stop] - start)
        j = _middle(translation, translation_lengths, right, share)
        yield from halve(range(left.start, i), range(right.start, j))
        yield from halve(range(i, left.stop), range(j, right.stop))

    source_bounds, translation_bounds = sentence_bounds(source), sentence_bounds(translation)
    path = _pair_sentences(
        [source_lengths[bound] for bound in source_bounds],
        [translation_lengths[bound] for bound in translation_bounds],
    )
    return [
        piece
        for (h, k), (i, j) in pairwise(path)
        for piece in halve(
            range(source_bounds[h], source_bounds[i]),
            range(translation_bounds[k], translation_bounds[j]),
        )
    ]
