"""The MQM ratings of WMT 2020's Chinese-English news."""

import hashlib
import re
import tarfile
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import datasets
from datasets import Value

from cpqe_hf.corpora.download import RemoteFile, archive_lines, fetch

NEWS_2020 = RemoteFile(
    "WMT-QE-Task/wmt-qe-2022-data",
    "dda0c256b3227a1939f532f101ede9f1b8951f37",
    "train-dev_data/task1_word-level/train/zh-en_mqm/zh-en-train-2020.tar.gz",
    "acbb5e51c006857a13d4206a38a4b5445f5ab8faba15141dbe48ffc9b8827403",
)
_RATINGS = "zh-en-train-2020/mqm_newstest2020_zhen.tsv"
_ERROR_MARK = re.compile("</?v>")
_MARKED = re.compile("<v>(.+?)</v>")


class Rating(NamedTuple):
    """One line of the ratings: one error, marked <v>thus</v>, or a note that there is none."""

    system: str
    doc: str
    doc_number: str
    number: str
    rater: str
    source: str
    target: str
    category: str
    severity: str


def _ratings() -> list[Rating]:
    with tarfile.open(fetch(NEWS_2020)) as files:
        # Quotes in this file are text, not CSV quoting.
        return [Rating(*line.strip().split("\t")) for line in archive_lines(files, _RATINGS)[1:]]


def source_documents() -> dict[str, dict[int, str]]:
    """Each document's sources, by segment number in the test set, in reading order."""
    segments = {int(rating.number): (rating.doc, rating.source) for rating in _ratings()}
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


class Mqm2020(datasets.GeneratorBasedBuilder):
    """Error spans on ten translations of each source. Splits are by document.

    Some ratings have the rater's own post-edit run into the translation. A translation is kept,
    with those raters' spans, where at least two raters have the same text.
    """

    VERSION = datasets.Version("1.0.0")

    def _info(self) -> datasets.DatasetInfo:
        span = {"start": Value("int32"), "end": Value("int32"), "share": Value("float64")}
        texts = {key: Value("string") for key in ("doc_id", "system", "source", "translation")}
        return datasets.DatasetInfo(
            description="Professional raters' error spans on WMT 2020 zh-en (Freitag et al.).",
            homepage="https://github.com/google/wmt-mqm-human-evaluation",
            license="Apache-2.0",
            features=datasets.Features(
                {**texts, "seg_id": Value("int32"), "error_spans": datasets.List(span)}
            ),
        )

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        items: dict[str, dict[tuple[str, int], list[Rating]]] = {}
        for rating in _ratings():
            key = (rating.system, int(rating.number))
            items.setdefault(rating.doc, {}).setdefault(key, []).append(rating)
        return [
            datasets.SplitGenerator(split, {"documents": {name: items[name] for name in names}})
            for split, names in split_documents(items).items()
        ]

    def _generate_examples(
        self, documents: dict[str, dict[tuple[str, int], list[Rating]]]
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        for name, items in documents.items():
            first = min(number for _, number in items)
            for (system, number), ratings in sorted(items.items()):
                if agreed := _agreed_translation(ratings):
                    source = _ERROR_MARK.sub("", ratings[0].source).strip()
                    place = {"doc_id": name, "seg_id": number - first + 1, "system": system}
                    yield f"{system}-{number}", place | {"source": source} | agreed


def _agreed_translation(ratings: list[Rating]) -> dict[str, Any] | None:
    versions: dict[str, list[Rating]] = {}
    for rating in ratings:
        versions.setdefault(_ERROR_MARK.sub("", rating.target), []).append(rating)
    raters = {text: len({rating.rater for rating in own}) for text, own in versions.items()}
    text = max(versions, key=lambda text: (raters[text], -len(text)))
    if raters[text] < 2:
        return None
    marks = {
        (rating.rater, mark.start(), mark.start() + len(mark[1]))
        for rating in versions[text]
        if rating.severity in ("Major", "Minor") and (mark := _MARKED.search(rating.target))
    }
    spans = [{"start": a, "end": b, "share": 1 / raters[text]} for _, a, b in sorted(marks)]
    return {"translation": text, "error_spans": spans}
