"""Running a recipe: from a pretrained encoder and corpora to a slim CpQE folder."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from itertools import chain, islice
from pathlib import Path

from accelerate.utils import set_seed

from cpqe_hf.corpora import load_documents
from cpqe_hf.errors import InputError
from cpqe_hf.estimation.configuration import CpQEConfig
from cpqe_hf.estimation.estimator import Estimator
from cpqe_hf.estimation.evaluation import Accuracy, measure
from cpqe_hf.estimation.inputs import PairEncoder
from cpqe_hf.estimation.model import CpQEModel
from cpqe_hf.estimation.scaling import fitting_scales
from cpqe_hf.estimation.storage import encoder_weights, load_base
from cpqe_hf.files import replacing
from cpqe_hf.training.adapters import add_adapters, save_slim
from cpqe_hf.training.examples import collate, plan_epoch
from cpqe_hf.training.loop import Step, make_accelerator, run_steps
from cpqe_hf.training.recipe import ModelSettings, Recipe

RECIPE_NAME = "recipe.json"
CHECKPOINT_NAME = "checkpoint.safetensors"
_SCALE_PASSAGES = 40


def build_model(settings: ModelSettings) -> CpQEModel:
    """An untrained model: fresh heads and adapters over the frozen encoder."""
    base, tokenizer = load_base(settings.encoder, settings.revision)
    if not settings.adapted_layers <= settings.layers <= base.config.num_hidden_layers:
        raise InputError(
            f"the recipe adapts {settings.adapted_layers} of {settings.layers} layers, "
            f"and {settings.encoder} has {base.config.num_hidden_layers}"
        )
    encoder_config = deepcopy(base.config)
    encoder_config.num_hidden_layers = settings.layers
    # Adapters this small do better without dropout.
    encoder_config.hidden_dropout_prob = encoder_config.attention_probs_dropout_prob = 0.0
    local = Path(settings.encoder)
    config = CpQEConfig(
        encoder_config=encoder_config,
        base_name=str(local.resolve()) if local.is_dir() else settings.encoder,
        base_revision=settings.revision,
        window=settings.window,
        tag_share=settings.tag_share,
        span_threshold=settings.span_threshold,
    )
    model = CpQEModel(config)
    model.load_state_dict(encoder_weights(base, settings.layers), strict=False)
    model.tokenizer = tokenizer
    model.encoder.requires_grad_(False)
    add_adapters(model.encoder.encoder.layer[-settings.adapted_layers :], settings.adapter_rank)
    return model


def _claim_folder(output: Path, recipe: Recipe) -> None:
    """Make `output` this recipe's, unless it holds anything else."""
    record = output / RECIPE_NAME
    if record.exists() and (output / CHECKPOINT_NAME).exists():
        if Recipe.model_validate_json(record.read_bytes()) != recipe:
            raise InputError("holds a run of a different recipe; choose another folder", output)
    elif output.exists() and any(
        path != record and not path.name.startswith(".") for path in output.iterdir()
    ):
        raise InputError("is not empty and has no run to resume; choose another folder", output)
    output.mkdir(parents=True, exist_ok=True)
    with replacing(record) as scratch:
        scratch.write_text(recipe.model_dump_json(indent=2) + "\n", encoding="utf-8")


def train(
    recipe: Recipe,
    output: Path,
    *,
    device: str | None = None,
    on_step: Callable[[Step], None] = lambda _: None,
) -> dict[str, Accuracy]:
    """Train, or resume; write the last step's weights to `output`; return validation figures."""
    accelerator = make_accelerator(recipe.training, device)
    with accelerator.main_process_first():
        _claim_folder(output, recipe)
        corpora = {name: load_documents(name, *c.train) for name, c in recipe.corpora.items()}
        held_out = {
            name: load_documents(name, corpus.validate_on)
            for name, corpus in recipe.corpora.items()
            if corpus.validate_on
        }
        set_seed(recipe.training.seed)
        model = build_model(recipe.model)
    assert model.tokenizer is not None
    epochs = [plan_epoch(recipe, corpora, epoch) for epoch in range(recipe.training.epochs)]
    to_tensors = partial(collate, encoder=PairEncoder(model.tokenizer, model.config.window))
    with fitting_scales(model):
        model(**to_tensors(list(islice(chain.from_iterable(epochs[0]), _SCALE_PASSAGES))))
    checkpoint = output / CHECKPOINT_NAME
    for step in run_steps(accelerator, model, epochs, to_tensors, recipe.training, checkpoint):
        if accelerator.is_main_process:
            on_step(step)
    accelerator.end_training()
    if not accelerator.is_main_process:
        return {}
    save_slim(model, output)
    if not held_out:
        return {}
    # Measured on the saved folder, which is what users will run.
    saved = CpQEModel.from_pretrained(output)
    estimator = Estimator(saved.to(accelerator.device))
    return {name: measure(estimator, documents) for name, documents in held_out.items()}
