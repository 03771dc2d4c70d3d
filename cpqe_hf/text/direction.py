"""Which way a text was translated, judged by its scripts."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import regex

from cpqe_hf.errors import InputError

_HAN_RUN = regex.compile(r"\p{Han}+")
_LATIN_WORD = regex.compile(r"\p{Latin}+")
_OTHER_RUN = regex.compile(r"[\p{L}--[\p{Han}\p{Latin}\p{Common}]]+", regex.VERSION1)

# Chinese text may be full of product names, and English text may quote a little of anything.
_CHINESE_SHARE = 0.3
_MIN_CHINESE_SHARE, _MAX_ENGLISH_SHARE = 0.05, 0.6
_MAX_OTHER_SHARE = 0.35


class Direction(StrEnum):
    ZH_EN = "zh-en"
    EN_ZH = "en-zh"


@dataclass(frozen=True, slots=True)
class _Shares:
    han: float
    latin: float
    other: float


def _shares(texts: Iterable[str]) -> _Shares:
    han = latin = other = 0
    for text in texts:
        han += sum(map(len, _HAN_RUN.findall(text)))
        latin += len(_LATIN_WORD.findall(text))
        other += sum(map(len, _OTHER_RUN.findall(text)))
    total = max(han + latin + other, 1)
    return _Shares(han / total, latin / total, other / total)


def check_language(texts: Iterable[str], path: Path | str) -> None:
    """Refuse text that is, taken as a whole, in a script other than Chinese or English uses."""
    if _shares(texts).other > _MAX_OTHER_SHARE:
        raise InputError("is in neither Chinese nor English, the languages expected", path)


def read_direction(
    sources: Iterable[str], path: Path | str, given: Direction | None = None
) -> Direction:
    """The direction that the source implies. One that is given must agree with it."""
    shares = _shares(sources)
    if given is None:
        is_english = shares.latin > 0 and shares.han < _CHINESE_SHARE
        return Direction.EN_ZH if is_english else Direction.ZH_EN
    if given is Direction.ZH_EN and shares.latin and shares.han < _MIN_CHINESE_SHARE:
        raise InputError("is not Chinese, but zh-en expects Chinese translated into English", path)
    if given is Direction.EN_ZH and shares.han > _MAX_ENGLISH_SHARE:
        raise InputError("is not English, but en-zh expects English translated into Chinese", path)
    return given
