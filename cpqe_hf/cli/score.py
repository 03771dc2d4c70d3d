from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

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
from cpqe_hf.cli.score_table import print_scores
from cpqe_hf.documents.plain_text import read_documents
from cpqe_hf.text.direction import Direction, check_language, read_direction


def score(
    source: Annotated[
        Path, typer.Argument(help="One segment per line; a blank line ends a document.")
    ],
    translations: Annotated[list[Path], typer.Argument(help="One file per system, line for line.")],
    model: ModelOption = DEFAULT_MODEL,
    direction: Annotated[
        Direction | None, typer.Option(case_sensitive=False, help="Default: read from the source.")
    ] = None,
    context: ContextOption = True,
    device: DeviceOption = None,
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Estimate how much editing each sentence of a translation needs."""
    format = choose_format(format, output)
    documents = read_documents(source, translations)
    per_system = len(documents) // len(translations)
    sources = [segment.source for d in documents[:per_system] for segment in d.segments]
    direction = read_direction(sources, source, direction)
    for number, path in enumerate(translations):
        own = documents[number * per_system : (number + 1) * per_system]
        check_language((segment.translation for d in own for segment in d.segments), path)

    with open_results(output, [source, *translations]) as stream:
        estimator = load_estimator(model, device, context)
        with progress_bar() as bar:
            task = bar.add_task("Scoring", total=len(sources) * len(translations))
            results = estimator.score(documents, partial(bar.advance, task))
            if format is Format.JSONL and not stream.isatty():
                write_jsonl(chain.from_iterable(results), stream)
                return
            # On a terminal, results wait until the bar is gone.
            scored = list(results)
        if format is Format.JSONL:
            write_jsonl(chain.from_iterable(scored), stream)
        else:
            reading = "each segment read in its document" if context else "each segment read alone"
            print_scores(scored, f"{direction}, {model}, {reading}", results_console(stream))
