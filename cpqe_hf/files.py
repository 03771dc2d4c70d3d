from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copymode
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block succeeds, so no one sees half a file."""
    if path.exists() and not path.is_file():
        yield path  # a pipe or a device is written to, not replaced
        return
    target = path.resolve()
    with TemporaryDirectory(dir=target.parent, prefix=".cpqe-") as folder:
        scratch = Path(folder) / target.name
        yield scratch
        if target.exists():
            copymode(target, scratch)
        scratch.replace(target)
