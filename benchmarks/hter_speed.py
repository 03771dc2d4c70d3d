"""HTER against sacrebleu's TER, on all of docQE and on 400-word passages joined from it."""

import time
from collections.abc import Callable

from sacrebleu.metrics import TER

from cpqe_hf import hter
from cpqe_hf.corpora import load_documents

PASSAGE_WORDS = 400
PASSAGES = 6


def seconds(run: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    run(*arguments)
    return time.process_time() - start


def compare(name: str, translations: list[str], post_edits: list[str]) -> None:
    ours = seconds(hter, translations, post_edits)
    theirs = seconds(TER().corpus_score, translations, [post_edits])
    print(f"{name:<12} ours {ours:8.4f} s   sacrebleu {theirs:7.2f} s   ratio {theirs / ours:5.0f}")


def main() -> None:
    documents = load_documents("docqe", "train", "validation", "test")
    segments = [segment for document in documents for segment in document.segments]
    translations = [segment.translation for segment in segments]
    post_edits = [segment.post_edit or "" for segment in segments]
    hter("load the kernel", "the kernel load")
    compare("docQE", translations, post_edits)
    for start in range(0, len(segments), len(segments) // PASSAGES):
        stop = start + 1
        while len(" ".join(post_edits[start:stop]).split()) < PASSAGE_WORDS:
            stop += 1
        passage = ([" ".join(texts[start:stop])] for texts in (translations, post_edits))
        compare(f"from {start}", *passage)


if __name__ == "__main__":
    main()
