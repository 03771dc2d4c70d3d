"""Made-up translations for the extremes that post-editing corpora lack.

Real systems rarely leave text untranslated, drop half of it or answer another sentence, so a
model trained on them alone barely reads the source.
"""

from collections.abc import Callable, Sequence
from random import Random

from cpqe_hf.documents.types import Segment
from cpqe_hf.metrics.alignment import align
from cpqe_hf.text.words import split_words

# These errors are as easy to learn from short sentences, which cost less.
_MAX_SOURCE_WORDS = 50


def _cut(text: str, random: Random) -> tuple[str, str]:
    """Two parts, divided after a comma if there is one near the middle."""
    words = split_words(text)
    inner = range(len(words) // 4, max(3 * len(words) // 4, 1))
    commas = [position for position in inner if words.forms[position] == ","]
    place = words.offsets[random.choice(commas or inner)][1]
    return text[:place], text[place:]


def _omit(text: str, random: Random) -> str:
    head, tail = _cut(text, random)
    return random.choice([head.rstrip(",，") + text[-1], tail or head])


# Each takes the segment, a fluent translation of it, and one of some other sentence.
_KINDS: dict[str, Callable[[Segment, str, str, Random], str]] = {
    "correct": lambda s, own, other, random: s.post_edit or own,
    "unrelated": lambda s, own, other, random: other,
    "copied": lambda s, own, other, random: s.source,
    "half copied": lambda s, own, other, random: _cut(own, random)[0] + _cut(s.source, random)[1],
    "omission": lambda s, own, other, random: _omit(own, random),
    "addition": lambda s, own, other, random: f"{own[:-1]}, {_cut(other, random)[1]}",
}
_WEIGHTS = (3, 3, 1, 1, 3, 1)


def synthesize(segments: Sequence[Segment], count: int, random: Random) -> list[Segment]:
    """`count` altered segments, labelled by their edit rate against the real post-edit."""
    short = [s for s in segments if len(split_words(s.source)) <= _MAX_SOURCE_WORDS] or segments
    made = []
    for kind in random.choices(list(_KINDS.values()), _WEIGHTS, k=count):
        segment, other = random.choice(short), random.choice(short)
        post_edit = segment.post_edit or segment.translation
        own = random.choice([segment.translation, post_edit])
        translation = kind(segment, own, other.post_edit or other.translation, random)
        reference = split_words(post_edit).forms
        rate = align(split_words(translation).forms, reference).edits / len(reference)
        made.append(Segment(segment.source, translation, post_edit, min(rate, 1.0)))
    return made
