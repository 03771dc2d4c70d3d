"""Running a recipe: from a pretrained encoder and corpora to a slim model folder."""

import json
from collections.abc import Callable, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from accelerate.utils import set_seed

from cpqe_hf.encoding.scaling import fitting_scales
from cpqe_hf.errors import InputError
from cpqe_hf.files import replacing
from cpqe_hf.training.adapters import load_slim, save_slim
from cpqe_hf.training.center_task import CenterTask
from cpqe_hf.training.loop import Step, make_accelerator, run_steps
from cpqe_hf.training.quality_task import QualityTask
from cpqe_hf.training.recipe import CenterRecipe, Recipe

RECIPE_NAME = "recipe.json"
CHECKPOINT_NAME = "checkpoint.safetensors"
_SCALE_EXAMPLES = 40


def _claim_folder(output: Path, recipe: Recipe) -> None:
    """Make `output` this recipe's, unless it holds anything else."""
    record = output / RECIPE_NAME
    if record.exists() and (output / CHECKPOINT_NAME).exists():
        if json.loads(record.read_bytes()) != recipe.model_dump():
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
) -> Mapping[str, Any]:
    """Train, or resume; write the last step's weights to `output`; return validation figures."""
    accelerator = make_accelerator(recipe.training, device)
    with accelerator.main_process_first():
        _claim_folder(output, recipe)
        set_seed(recipe.training.seed)
        task: Any = CenterTask(recipe) if isinstance(recipe, CenterRecipe) else QualityTask(recipe)
    epochs = [task.batches(epoch) for epoch in range(recipe.training.epochs)]
    if recipe.training.start_from:
        load_slim(task.model, Path(recipe.training.start_from))
    else:
        sample = list(islice(chain.from_iterable(epochs[0]), _SCALE_EXAMPLES))
        with fitting_scales(task.model):
            task.model(**task.collate(sample))
    checkpoint = output / CHECKPOINT_NAME
    for step in run_steps(
        accelerator, task.model, epochs, task.collate, recipe.training, checkpoint
    ):
        if accelerator.is_main_process:
            on_step(step)
    accelerator.end_training()
    if not accelerator.is_main_process:
        return {}
    save_slim(task.model, output)
    # Measured on the saved folder, which is what users will run.
    return task.validate(output, accelerator.device)
