"""Failures that users can act on. The command line prints them as one message."""

from pathlib import Path


class CpQEError(Exception):
    """Base of every error whose message is meant for users."""


class InputError(CpQEError, ValueError):
    """Text, a file or an option that cannot be used."""

    def __init__(self, cause: str, path: Path | str | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause, self.path, self.line = cause, path, line

    def __str__(self) -> str:
        if self.path is None:
            return self.cause if self.line is None else f"segment {self.line}: {self.cause}"
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


class LoadError(CpQEError, OSError):
    """A model or corpus that could not be fetched or read."""


class UnreachableError(LoadError):
    """A download that failed because its server could not be reached."""


def root_cause(error: BaseException) -> str:
    """The failure at the bottom of a chain; libraries wrap a full disk in "not found"."""
    while inner := error.__cause__ or (not error.__suppress_context__ and error.__context__):
        error = inner
    return " ".join(str(error).split()) or type(error).__name__
