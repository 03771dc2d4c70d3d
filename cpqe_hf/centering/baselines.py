"""Two baselines on spaCy's parsers: the paper's rule, and repeated nouns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cpqe_hf.centering.finder import Span, join_tagged
from cpqe_hf.errors import LoadError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

PARSERS = {"zh": "zh_core_web_sm", "en": "en_core_web_sm"}

# Subjects, clausal subjects, direct and indirect objects, in both parsers' labels.
_CORE_ROLES = frozenset(
    {"nsubj", "nsubjpass", "nsubj:xsubj", "csubj", "csubjpass", "dobj", "dative", "iobj"}
)
_COMPOUNDS = frozenset({"compound", "compound:nn", "name"})
_NOMINAL = frozenset({"NOUN", "PROPN", "PRON"})


def load_parser(language: str) -> "Language":
    try:
        import spacy

        return spacy.load(PARSERS[language], exclude=["ner", "lemmatizer"])
    except (ImportError, OSError) as error:
        raise LoadError(
            "this baseline needs spaCy and its parser: install cpqe-hf's `rule` extra, "
            f"then run `python -m spacy download {PARSERS[language]}`"
        ) from error


def _compound_head(token: "Token") -> "Token":
    while token.dep_ in _COMPOUNDS and token.head.i != token.i:
        token = token.head
    return token


def _offsets(parsed: "Doc") -> list[Span]:
    return [(token.idx, token.idx + len(token)) for token in parsed]


class RuleBaseline:
    """The sentence's core arguments (CpQE, section 5.3), each with its name or compound."""

    def __init__(self, parser: "Language") -> None:
        self.parser = parser

    def find(self, pairs: Sequence[tuple[str, str]]) -> list[list[Span]]:
        return list(map(core_arguments, self.parser.pipe(sentence for sentence, _ in pairs)))


def core_arguments(parsed: "Doc") -> list[Span]:
    heads = [_compound_head(token) for token in parsed]
    begins = (
        (n == 0 or heads[n - 1].i != head.i) if head.dep_ in _CORE_ROLES else None
        for n, head in enumerate(heads)
    )
    return join_tagged(_offsets(parsed), begins)


class RepeatBaseline:
    """Runs of nouns and pronouns that the following sentence repeats."""

    def __init__(self, parser: "Language") -> None:
        self.parser = parser

    def find(self, pairs: Sequence[tuple[str, str]]) -> list[list[Span]]:
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        parsed = dict(zip(texts, self.parser.pipe(texts), strict=True))
        return [
            repeated_nouns(parsed[sentence], parsed[following]) for sentence, following in pairs
        ]


def repeated_nouns(parsed: "Doc", following: "Doc") -> list[Span]:
    unmarked = {token.lower_ for token in following}
    begins: list[bool | None] = []
    for token in parsed:
        repeated = token.pos_ in _NOMINAL and token.lower_ in unmarked
        begins.append(False if repeated else None)
        if repeated:
            unmarked.remove(token.lower_)  # only a first mention is a center
    return join_tagged(_offsets(parsed), begins)
