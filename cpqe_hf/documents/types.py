from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cpqe_hf.errors import InputError

MAX_SEGMENT_CHARACTERS = 100_000


@dataclass(frozen=True, slots=True)
class Segment:
    source: str
    translation: str
    post_edit: str | None = None
    hter: float | None = None  # the true rate, where a corpus gives it


@dataclass(frozen=True, slots=True)
class Document:
    """One system's translation of one text, in reading order."""

    segments: tuple[Segment, ...]
    doc_id: str = "1"
    system: str = "translation"


def check_length(text: str, path: Path | None, line: int) -> None:
    if len(text) > MAX_SEGMENT_CHARACTERS:
        raise InputError(
            f"{len(text):,} characters, and a segment may have {MAX_SEGMENT_CHARACTERS:,}; "
            "split it into paragraphs",
            path,
            line,
        )


def group_rows(rows: Iterable[Mapping[str, Any]]) -> list[Document]:
    """The documents in a post-editing corpus, whose rows are in reading order."""
    groups: dict[tuple[str, str], list[Segment]] = {}
    for row in rows:
        segment = Segment(row["source"], row["translation"], row["post_edit"], row["hter"])
        groups.setdefault((row["doc_id"], row["system"]), []).append(segment)
    return [Document(tuple(segments), *key) for key, segments in groups.items()]
