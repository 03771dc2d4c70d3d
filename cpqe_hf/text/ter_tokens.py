"""The words that HTER counts."""

from collections.abc import Callable, Iterable
from enum import StrEnum

import regex

# tercom splits at ASCII white space alone, so a no-break space joins two words.
_SPACE = r" \t\n\v\f\r"
_CHINESE = r"\p{Han}\u3001-\u303f\uff01-\uff0f\uff1a-\uff20\uff5b-\uff65“”‘’…—·"
_BY_SPACE = regex.compile(f"[^{_SPACE}]+")
# An apostrophe inside an English word is not a Chinese quotation mark.
_BY_CHARACTER = regex.compile(rf"(?:[^\s{_CHINESE}]|(?<=\p{{Latin}})’(?=\p{{Latin}}))+|\S")
_HAN = regex.compile(r"\p{Han}")
_JOINED_HAN = regex.compile(r"\p{Han}(?=\p{Han})")
_SPACED_HAN = regex.compile(r"\p{Han}(?= +\p{Han})")
# Segmented Chinese has a space between about half of its neighbouring characters.
_MIN_SPACED_SHARE = 0.2


class Tokenize(StrEnum):
    AUTO = "auto"
    WHITESPACE = "whitespace"
    ZH = "zh"


def _is_unspaced_chinese(texts: Iterable[str]) -> bool:
    chinese = [text for text in texts if _HAN.search(text)]
    joined = sum(len(_JOINED_HAN.findall(text)) for text in chinese)
    spaced = sum(len(_SPACED_HAN.findall(text)) for text in chinese)
    return spaced < _MIN_SPACED_SHARE * (joined + spaced)


def resolve(tokenize: Tokenize, columns: Iterable[Iterable[str]]) -> Tokenize:
    """The rule that `auto` stands for. It is chosen once, so that all lines count in one unit."""
    if tokenize is not Tokenize.AUTO:
        return tokenize
    return Tokenize.ZH if any(map(_is_unspaced_chinese, columns)) else Tokenize.WHITESPACE


def splitter(rule: Tokenize, versions: Iterable[str]) -> Callable[[str], list[str]]:
    """How to split the versions of one segment. Without Chinese, it is always at white space."""
    if rule is Tokenize.ZH and any(map(_HAN.search, versions)):
        return _BY_CHARACTER.findall
    return _BY_SPACE.findall
