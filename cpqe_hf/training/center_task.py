"""Training a `CpTaggerModel` on a Cp corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch

from cpqe_hf.batching import chunks
from cpqe_hf.centering.evaluation import SpanAccuracy, measure
from cpqe_hf.centering.tagger import BEGIN, INSIDE, OUTSIDE, CpTaggerModel
from cpqe_hf.centering.tagging import Tagger
from cpqe_hf.corpora import load_rows
from cpqe_hf.encoding.pairs import Batch, pack
from cpqe_hf.text.words import Words, split_words
from cpqe_hf.training.adapters import adapt_encoder
from cpqe_hf.training.recipe import CenterRecipe

Row = Mapping[str, Any]


def word_labels(words: Words, centers: Sequence[Sequence[int]]) -> list[int]:
    labels = [OUTSIDE] * len(words)
    for start, end in centers:
        covered = [n for n, (a, b) in enumerate(words.offsets) if a < end and start < b]
        for n in covered:
            labels[n] = BEGIN if n == covered[0] else INSIDE
    return labels


class CenterTask:
    def __init__(self, recipe: CenterRecipe) -> None:
        self.recipe = recipe
        self.corpus_name = f"cp-{recipe.model.language}"
        rows = load_rows(self.corpus_name, *recipe.corpus.train)
        self.rows = [row for row in rows if row["genre"] not in recipe.corpus.unseen_genres]
        self.model = adapt_encoder(CpTaggerModel, recipe.model)
        self.tagger = Tagger(self.model)

    def batches(self, epoch: int) -> list[list[Row]]:
        loop = self.recipe.training
        rows = Random(f"{loop.seed} {epoch}").sample(self.rows, len(self.rows))
        return list(chunks(rows, lambda _: 1, loop.batch_rows))

    def collate(self, rows: Sequence[Row]) -> Batch:
        pairs, labels = [], []
        for row in rows:
            words = split_words(row["sentence"])
            pairs += self.tagger.pairs(words, row["following"])
            labels += word_labels(words, row["centers"])
        return pack(pairs) | {"labels": torch.tensor(labels)}

    def validate(self, folder: Path, device: torch.device) -> dict[str, SpanAccuracy]:
        name, corpus = self.corpus_name, self.recipe.corpus
        sets = {name: load_rows(name, corpus.validate_on)} if corpus.validate_on else {}
        if corpus.unseen_genres:
            rows = load_rows(name, "train", "validation")
            sets[f"{name}, unseen genres"] = [r for r in rows if r["genre"] in corpus.unseen_genres]
        tagger = Tagger(CpTaggerModel.from_pretrained(folder).to(device))
        return {label: measure(tagger, rows) for label, rows in sets.items()}
