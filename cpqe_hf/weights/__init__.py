"""The trained weights that ship with the package, one folder per model."""

from pathlib import Path

from cpqe_hf.errors import InputError

_ROOT = Path(__file__).parent


def bundled_names() -> list[str]:
    return sorted(config.parent.name for config in _ROOT.glob("*/config.json"))


def bundled(name: str) -> str:
    """The folder of a shipped model, for `from_pretrained` or `pipeline`."""
    if name not in bundled_names():
        raise InputError(f"no bundled model {name!r}; choose from {', '.join(bundled_names())}")
    return str(_ROOT / name)
