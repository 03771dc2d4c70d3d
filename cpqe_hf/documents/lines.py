"""Reading files that run in parallel, line by line."""

import re
from collections.abc import Sequence
from pathlib import Path

import chardet

from cpqe_hf.errors import InputError

MAX_FILE_BYTES = 512 * 2**20

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "big5hkscs")
# A few stray bytes fit GBK and Big5 alike, and score below this.
_MIN_CONFIDENCE = 0.05
_LINE_END = re.compile(r"\r\n?|\n")


def _decode(data: bytes, path: Path) -> str:
    guess = chardet.detect(
        data, include_encodings=_ENCODINGS, no_match_encoding="utf-8", max_bytes=len(data) + 1
    )
    advice = "save it as plain text in UTF-8"
    if not guess["encoding"] or guess["confidence"] < _MIN_CONFIDENCE:
        raise InputError(f"is not text, or its encoding is unclear; {advice}", path)
    try:
        return data.decode(guess["encoding"])
    except UnicodeDecodeError as error:
        line = len(_LINE_END.findall(data[: error.start].decode(error.encoding))) + 1
        raise InputError(f"is not valid {error.encoding}; {advice}", path, line) from error


def read_lines(path: Path) -> list[str]:
    """The lines of a text file. Only LF, CRLF and CR end one."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(str(error.strerror), path) from error
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"is over the limit of {MAX_FILE_BYTES >> 20} MiB; split it", path)
    # Files joined end to end have a byte-order mark at each join.
    lines = [line.lstrip("\ufeff") for line in _LINE_END.split(_decode(data, path))]
    return lines if lines[-1] else lines[:-1]


def read_parallel(paths: Sequence[Path]) -> list[tuple[str, ...]]:
    """Line N of every file, for each N. Only blank lines at the end may differ in number."""
    files = [read_lines(path) for path in paths]
    count, shortest = min((len(lines), number) for number, lines in enumerate(files))
    for path, lines in zip(paths, files, strict=True):
        if any(line.strip() for line in lines[count:]):
            raise InputError(
                f"has {len(lines)} lines but {paths[shortest]} has {count}; "
                "the files must match line for line",
                path,
                count + 1,
            )
    return list(zip(*(lines[:count] for lines in files), strict=True))
