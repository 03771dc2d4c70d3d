"""Training a `CpQEModel` on post-edits."""

from collections.abc import Sequence
from pathlib import Path

import torch

from cpqe_hf.corpora import load_documents
from cpqe_hf.encoding.pairs import Batch
from cpqe_hf.estimation.estimator import Estimator
from cpqe_hf.estimation.evaluation import Accuracy, measure
from cpqe_hf.estimation.inputs import Cutter
from cpqe_hf.estimation.model import CpQEModel
from cpqe_hf.training.adapters import adapt_encoder
from cpqe_hf.training.examples import Passage, collate, plan_epoch
from cpqe_hf.training.recipe import QualityRecipe


class QualityTask:
    def __init__(self, recipe: QualityRecipe) -> None:
        self.recipe = recipe
        self.corpora = {name: load_documents(name, *c.train) for name, c in recipe.corpora.items()}
        self.model = adapt_encoder(CpQEModel, recipe.model)
        self.cutter = Cutter(self.model)

    def batches(self, epoch: int) -> list[list[Passage]]:
        return plan_epoch(self.recipe, self.corpora, epoch)

    def collate(self, passages: Sequence[Passage]) -> Batch:
        return collate(passages, self.cutter)

    def validate(self, folder: Path, device: torch.device) -> dict[str, Accuracy]:
        held_out = {
            name: load_documents(name, corpus.validate_on)
            for name, corpus in self.recipe.corpora.items()
            if corpus.validate_on
        }
        if not held_out:
            return {}
        estimator = Estimator(CpQEModel.from_pretrained(folder).to(device))
        return {name: measure(estimator, documents) for name, documents in held_out.items()}
