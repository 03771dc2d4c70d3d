from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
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
        scratch.touch()
        mode = (target if target.exists() else scratch).stat().st_mode
        yield scratch
        scratch.chmod(mode)  # safetensors makes its files private
        scratch.replace(target)
