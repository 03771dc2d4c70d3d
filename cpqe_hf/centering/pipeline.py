"""The `preferred-centers` pipeline."""

from collections.abc import Iterable
from typing import Any

from transformers import AutoModel
from transformers.pipelines import PIPELINE_REGISTRY

from cpqe_hf.centering.finder import find_centers
from cpqe_hf.centering.tagging import Tagger
from cpqe_hf.encoding.pipeline import PairPipeline, segment_texts
from cpqe_hf.text.direction import read_language


class PreferredCentersPipeline(PairPipeline):
    """A list of sentences is a document, and gives its rows; a list of documents, a list each."""

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        is_one_text = isinstance(inputs, str) or not isinstance(inputs, Iterable)
        items = [inputs] if is_one_text else list(inputs)
        if items and all(isinstance(item, list | tuple) for item in items):
            return self._forward([self.preprocess(item) for item in items])
        return self._forward([self.preprocess(items)])[0]

    def _sanitize_parameters(self, **_: Any) -> tuple[dict, dict, dict]:
        return {}, {}, {}

    def preprocess(self, input_: Any, **_: Any) -> Any:
        texts = segment_texts(input_)
        read_language(texts, "the document", self.model.config.language)
        return texts

    def _forward(self, input_tensors: Any, **_: Any) -> Any:
        return find_centers(Tagger(self.model), input_tensors)  # type: ignore[arg-type]


PIPELINE_REGISTRY.register_pipeline(
    "preferred-centers", pipeline_class=PreferredCentersPipeline, pt_model=AutoModel
)
