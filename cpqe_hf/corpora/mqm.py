"""The Chinese news documents of the WMT 2020 MQM ratings."""

import hashlib
import re
import tarfile
from collections.abc import Iterable

from cpqe_hf.corpora.download import RemoteFile, archive_lines, fetch

NEWS_2020 = RemoteFile(
    "WMT-QE-Task/wmt-qe-2022-data",
    "dda0c256b3227a1939f532f101ede9f1b8951f37",
    "train-dev_data/task1_word-level/train/zh-en_mqm/zh-en-train-2020.tar.gz",
    "acbb5e51c006857a13d4206a38a4b5445f5ab8faba15141dbe48ffc9b8827403",
)
_RATINGS = "zh-en-train-2020/mqm_newstest2020_zhen.tsv"
_ERROR_MARK = re.compile("</?v>")


def source_documents() -> dict[str, dict[int, str]]:
    """Each document's sources, by segment number in the test set, in reading order."""
    with tarfile.open(fetch(NEWS_2020)) as files:
        # Quotes in this file are text, not CSV quoting.
        ratings = [line.split("\t") for line in archive_lines(files, _RATINGS)[1:]]
    segments = {int(number): (doc, source) for _, doc, _, number, _, source, *_ in ratings}
    documents: dict[str, dict[int, str]] = {}
    for number, (doc, source) in sorted(segments.items()):
        documents.setdefault(doc, {})[number] = _ERROR_MARK.sub("", source).strip()
    return documents


def split_documents(names: Iterable[str]) -> dict[str, list[str]]:
    """In the order of their names' SHA-256: a tenth to test, a tenth to validate, the rest."""
    ordered = sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())
    tenth = len(ordered) // 10
    return {
        "train": ordered[2 * tenth :],
        "validation": ordered[tenth : 2 * tenth],
        "test": ordered[:tenth],
    }
