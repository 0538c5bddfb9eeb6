"""The layouts in which labelled sentences are published. To add one, name it in `_LAYOUTS`."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.jsonlines import Record, read_records
from factmill.datasets.inputs.source import File

Span = tuple[int, int]


class MarkedEntity(NamedTuple):
    """An entity in a sentence. What the file does not give is empty; `span` counts characters."""

    id: str
    name: str
    type: str
    span: Span | None


class Example(NamedTuple):
    """One row of a labelled file, with its labels as the file spells them."""

    line: int
    text: str
    head: MarkedEntity
    tail: MarkedEntity
    labels: Sequence[str]


_END = re.compile(r"\s*###END###\s*$")
_MARKED = re.compile(r"<(e[12])>(.*?)</\1>")
_NUMBERED = re.compile(r'^(?:\d+\s+(?=")|\d+\t)?"?(.*?)"?$')
_FIRST_UNSPACED = "\u2e80"
"""From here up lie the scripts of East Asia, in which a name may touch its neighbours."""


def read_examples(file: File) -> Iterator[Example]:
    """The rows of a file, whose layout is known by its first line."""
    top = file.read(2**16)
    start = top.decode(json.detect_encoding(top), "replace").lstrip().partition("\n")[0]
    if not start:
        raise FactmillError(f"{file.name}: is empty.")
    for sign, read in _LAYOUTS.items():
        if re.search(sign, start):
            return read(file)
    raise file.error(1, "is not OpenNRE or TACRED JSON, SemEval, or 4 or 6 cells between tabs")


def _json_examples(file: File) -> Iterator[Example]:
    for line, record in read_records(file):
        try:
            yield Example(line, *_json_sentence(record), _json_labels(record))
        except KeyError as error:
            raise file.error(line, f"has no {error}") from None
        except ValueError as error:
            raise file.error(line, str(error)) from None
        except (TypeError, AttributeError):
            raise file.error(line, "has a value of the wrong type") from None


def _json_sentence(record: Record) -> tuple[str, MarkedEntity, MarkedEntity]:
    """`token` means offsets in tokens, and `text` alone means characters."""
    tokens = record.get("token") or record.get("tokens")
    text = " ".join(tokens) if tokens else record["text"]
    if not isinstance(text, str) or isinstance(tokens, str):
        raise TypeError
    if "subj_start" in record:
        head, tail = _tacred_entity(record, "subj"), _tacred_entity(record, "obj")
    else:
        head, tail = record["h"], record["t"]
    return text, _json_mention(head, text, tokens), _json_mention(tail, text, tokens)


def _tacred_entity(record: Record, role: str) -> Record:
    """An entity as OpenNRE would write it. TACRED's ends are inclusive."""
    span = [record[f"{role}_start"], record[f"{role}_end"] + 1]
    return {"pos": span, "type": record.get(f"{role}_type")}


def _json_mention(entity: Record, text: str, tokens: list[str] | None) -> MarkedEntity:
    span = entity["pos"]
    if len(span) != 2:
        raise ValueError(f"the span {span} is not a start and an end")
    start, end = span
    if not 0 <= start < end <= len(tokens or text):
        length = f"{len(tokens)} tokens" if tokens else f"{len(text)} characters"
        raise ValueError(f"the span {span} lies outside the sentence, which has {length}")
    if tokens:
        start, end = len(" ".join([*tokens[:start], ""])), len(" ".join(tokens[:end]))
    surface, identifier, kind = text[start:end], entity.get("id"), entity.get("type") or ""
    return MarkedEntity(
        "" if identifier is None else str(identifier),
        str(entity.get("name") or surface),
        kind if isinstance(kind, str) else "|".join(kind),
        (start, end),
    )


def _json_labels(record: Record) -> list[str]:
    """People's labels where the row has them, as NYT10m's test rows do, or else the distant."""
    labels = record["anno_relation_list" if "anno_relation_list" in record else "relation"]
    return list(map(str, labels)) if isinstance(labels, list) else [str(labels)]


def _tabbed_examples(file: File) -> Iterator[Example]:
    """`head, tail, relation, sentence`, after the two ids in NYT10 and GIDS."""
    width = 0
    for line, row in _lines(file):
        row = _END.sub("", row) if "###END###" in row else row.rstrip()  # noqa: PLW2901
        width = width or (6 if row.count("\t") >= 5 else 4)
        cells = [cell.strip() for cell in row.split("\t", width - 1)]
        if len(cells) < width or not all(cells[-4:]):
            raise file.error(line, f"needs {width} cells between tabs")
        head_id, tail_id, head, tail, label, text = ["", "", *cells][-6:]
        head_span, tail_span = find_names(text, head, tail)
        mentions = (
            MarkedEntity(head_id, head, "", head_span),
            MarkedEntity(tail_id, tail, "", tail_span),
        )
        yield Example(line, text, *mentions, [label])


def find_names(text: str, head: str, tail: str) -> tuple[Span, Span] | tuple[None, None]:
    """Where two names stand: as whole words, outside one another, and as close as can be.

    >>> find_names("New York lies far from Yorkshire, and from York.", "York", "New_York")
    ((43, 47), (0, 8))
    """
    heads, tails = _occurrences(text, head), _occurrences(text, tail)

    def flaws(span: Span, others: list[Span]) -> int:
        inside = any(o[0] <= span[0] and span[1] <= o[1] and o != span for o in others)
        return inside + _cuts_word(text, span[0]) + _cuts_word(text, span[1])

    head_flaws = {span: flaws(span, tails) for span in heads}
    tail_flaws = {span: flaws(span, heads) for span in tails}

    def rank(spans: tuple[Span, Span]) -> tuple[bool, int, int]:
        gap = max(spans[0][0], spans[1][0]) - min(spans[0][1], spans[1][1])
        return gap < 0, head_flaws[spans[0]] + tail_flaws[spans[1]], gap

    return min(product(heads, tails), key=rank) if heads and tails else (None, None)


def _occurrences(text: str, name: str) -> list[Span]:
    text, name = _folded(text), _folded(name)
    spans, start = [], text.find(name)
    while start >= 0:
        spans.append((start, start + len(name)))
        start = text.find(name, start + len(name))
    return spans


def _folded(text: str) -> str:
    """Lower case with spaces for underscores, in as many characters as before."""
    return text.replace("İ", "i").lower().replace("_", " ")


def _cuts_word(text: str, at: int) -> bool:
    around = text[max(at - 1, 0) : at + 1]
    return len(around) == 2 and around.replace("_", "a").isalnum() and max(around) < _FIRST_UNSPACED


def _semeval_examples(file: File) -> Iterator[Example]:
    """A sentence with `<e1>` and `<e2>` marks, then a line with its label."""
    lines = (row for row in _lines(file) if not row[1].startswith("Comment"))
    for line, row in lines:
        before, *marked = _MARKED.split(_NUMBERED.sub(r"\1", row.strip(), count=1))
        text, mentions = before, {}
        for tag, name, after in zip(marked[::3], marked[1::3], marked[2::3], strict=True):
            span = (len(text), len(text) + len(name)) if name.strip() else None
            mentions[tag] = MarkedEntity("", name.strip(), "", span)
            text += name + after
        if len(mentions) != 2:
            raise file.error(line, "needs one name in <e1></e1> and one in <e2></e2>")
        _, label = next(lines, (0, ""))
        if not label or _MARKED.search(label):
            raise file.error(line, "has no label on the line below")
        yield Example(line, text, mentions["e1"], mentions["e2"], [label.strip()])


def _lines(file: File) -> Iterator[tuple[int, str]]:
    return ((at, line) for at, line in enumerate(file.text().split("\n"), 1) if line.strip())


_LAYOUTS: dict[str, Callable[[File], Iterator[Example]]] = {
    r'^(\{\s*("|$)|\[\s*(\{|\]|$))': _json_examples,
    r"<e[12]>": _semeval_examples,
    r"\t.*\t.*\t": _tabbed_examples,
}
"""The reader of each layout, by a sign in the file's first line."""
