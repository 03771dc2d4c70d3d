"""Where results and progress go."""

import io
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TextIO

import typer
from rich.console import Console
from rich.progress import Progress

from cpqe_hf.errors import InputError
from cpqe_hf.files import replacing

_FILE_WIDTH = 120
# JSON allows these raw, but many line readers split at them.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


_EXTENSIONS = {"": Format.TABLE, ".txt": Format.TABLE, ".jsonl": Format.JSONL}

FormatOption = Annotated[
    Format | None,
    typer.Option(case_sensitive=False, help="Default: a table, or what --output's extension says."),
]
OutputOption = Annotated[
    Path | None, typer.Option(help="Write to this file instead of standard output.")
]


def choose_format(given: Format | None, output: Path | None) -> Format:
    extension = output.suffix.lower() if output else ""
    if not given and extension not in _EXTENSIONS:
        raise InputError("name a .txt or .jsonl file, or give --format", output)
    return given or _EXTENSIONS[extension]


@contextmanager
def open_results(output: Path | None, inputs: Sequence[Path] = ()) -> Iterator[TextIO]:
    """A UTF-8 stream. A file appears only once it is complete, and never replaces an input."""
    if output is None or output == Path("/dev/stdout"):
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        return
    if output.exists() and any(map(output.samefile, inputs)):
        raise InputError("is one of the inputs; choose another --output", output)
    if not output.parent.is_dir():
        raise InputError("its folder does not exist", output)
    with replacing(output) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as stream:
        yield stream


def write_jsonl(rows: Iterable[Mapping[str, object]], stream: TextIO) -> None:
    for row in rows:
        stream.write(json.dumps(row, ensure_ascii=False).translate(_LINE_SEPARATORS) + "\n")


def results_console(stream: TextIO) -> Console:
    """A console that prints users' text as it is, never as markup."""
    width = None if stream.isatty() else _FILE_WIDTH
    return Console(file=stream, width=width, markup=False, emoji=False, highlight=False)


def progress_bar() -> Progress:
    console = Console(stderr=True)
    return Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    )
