from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated, TextIO

import typer
from rich import box
from rich.table import Table

from cpqe_hf.cli.models import (
    DEFAULT_MODEL,
    ContextOption,
    DeviceOption,
    ModelOption,
    load_estimator,
)
from cpqe_hf.cli.output import (
    Format,
    FormatOption,
    OutputOption,
    choose_format,
    open_results,
    progress_bar,
    results_console,
    write_jsonl,
)

if TYPE_CHECKING:
    from cpqe_hf.estimation.evaluation import Accuracy


def evaluate(
    model: ModelOption = DEFAULT_MODEL,
    dataset: Annotated[str, typer.Option(help="docqe or mlqe-pe.")] = "docqe",
    split: Annotated[str, typer.Option(help="train, validation or test.")] = "test",
    context: ContextOption = True,
    device: DeviceOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Measure how well a model's estimates agree with true HTER."""
    format = choose_format(format, output)

    from cpqe_hf.corpora import load_documents
    from cpqe_hf.estimation.evaluation import measure

    with open_results(output) as stream:
        documents = load_documents(dataset, split)
        estimator = load_estimator(model, device, context)
        with progress_bar() as bar:
            task = bar.add_task("Scoring", total=sum(len(d.segments) for d in documents))
            accuracy = measure(estimator, documents, partial(bar.advance, task))
        if format is Format.JSONL:
            labels = {"model": model, "dataset": dataset, "split": split}
            write_jsonl([labels | asdict(accuracy)], stream)
        else:
            print_accuracy({f"{dataset} {split}": accuracy}, stream)


def print_accuracy(results: Mapping[str, "Accuracy"], stream: TextIO) -> None:
    table = Table(
        "data", "documents", "segments", "Pearson", "95% interval", "MAE", box=box.SIMPLE_HEAD
    )
    for name, result in results.items():
        interval = result.pearson_interval
        table.add_row(
            name,
            str(result.documents),
            str(result.segments),
            "undefined" if result.pearson is None else f"{result.pearson:.3f}",
            "undefined" if interval is None else f"{interval[0]:.3f} to {interval[1]:.3f}",
            f"{result.mean_absolute_error:.3f}",
        )
    results_console(stream).print(table)
