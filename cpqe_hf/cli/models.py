"""The options that choose a model, and loading it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cpqe_hf.errors import InputError
from cpqe_hf.weights import bundled, bundled_names

if TYPE_CHECKING:
    from cpqe_hf.centering.finder import CenterFinder
    from cpqe_hf.estimation.estimator import Estimator

DEFAULT_MODEL = "cpqe-base"

ModelOption = Annotated[str, typer.Option(help="A bundled model's name, a folder or a Hub id.")]
DeviceOption = Annotated[
    str | None, typer.Option(help="cpu, cuda, cuda:1, mps. Default: a GPU if there is one.")
]
ContextOption = Annotated[
    bool, typer.Option(help="Read each segment with its neighbours in the document.")
]


def locate(model: str) -> str:
    if model in bundled_names():
        return bundled(model)
    is_hub_id = model.count("/") == 1 and model[0].isalnum()
    if not Path(model).is_dir() and not is_hub_id:
        raise InputError(
            f"no model {model!r}: it is not a folder, a Hub id (owner/name) "
            f"or a bundled model ({', '.join(bundled_names())})"
        )
    return model


def quieten_libraries() -> None:
    """Keep the bars for downloads, which are long, and drop those for loading, which is not."""
    from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars
    from transformers.utils import logging

    show_downloads = not are_progress_bars_disabled()
    logging.disable_progress_bar()
    if show_downloads:
        enable_progress_bars()


def _load(model_class: Any, model: str, device: str | None) -> Any:
    from cpqe_hf.hardware import choose_device

    quieten_libraries()
    target = choose_device(device)
    return model_class.from_pretrained(locate(model)).to(target)


def load_estimator(model: str, device: str | None, context: bool) -> "Estimator":
    locate(model)  # fails before the slow imports do their work

    from cpqe_hf.estimation.estimator import Estimator
    from cpqe_hf.estimation.model import CpQEModel

    return Estimator(_load(CpQEModel, model, device), context=context)


def load_finder(model: str, language: str, device: str | None) -> "CenterFinder":
    from cpqe_hf.centering.baselines import RepeatBaseline, RuleBaseline, load_parser
    from cpqe_hf.centering.tagger import CpTaggerModel
    from cpqe_hf.centering.tagging import Tagger

    if model in ("rule", "repeat"):
        return (RuleBaseline if model == "rule" else RepeatBaseline)(load_parser(language))
    tagger = _load(CpTaggerModel, model, device)
    if tagger.config.language != language:
        raise InputError(f"{model} tags {tagger.config.language}, but the text is {language}")
    return Tagger(tagger)
