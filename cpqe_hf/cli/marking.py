"""Users' text on a terminal."""

from collections.abc import Iterable, Sequence

from rich.text import Text

# Control characters could drive the terminal. A space stands in for each, so offsets still hold.
_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029], " ")


def printable(text: str) -> str:
    return text.translate(_CONTROLS)


def marked(text: str, spans: Iterable[Sequence[int]], style: str) -> Text:
    """`text` with each span in «guillemets», which survive where colour does not."""
    text, result, done = printable(text), Text(), 0
    for start, end in spans:
        result.append(text[done:start]).append(f"«{text[start:end]}»", style=style)
        done = end
    return result.append(text[done:])
