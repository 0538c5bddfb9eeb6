"""JSON values: one a line, the items of one list, or a single one."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from pydantic_core import from_json

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.source import MEGABYTE, File, UnreadableError

Record = dict[str, Any]

_ESCAPE = re.compile(r"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.", re.IGNORECASE)
"""An escape in a string. The group is half of a character, as left where a text was cut short."""


def read_records(file: File) -> Iterator[tuple[int, Record]]:
    """Each object with its line, or with its place where the file is one JSON list."""
    for number, value in read_values(file):
        if not isinstance(value, dict):
            raise file.error(number, "is not a JSON object")
        yield number, value


def read_values(file: File) -> Iterator[tuple[int, Any]]:
    """Each value with its line or place. A list with an item on each line is streamed too."""
    lines = _lines(file)
    number, line = next(((at, it) for at, it in lines if not it.isspace()), (1, ""))
    if line.strip() == "[":
        yield from enumerate(_items(file, lines), 1)
    elif line:
        try:
            first = _parse(file, number, line)
        except FactmillError:  # the value may go on below
            first = _parse(file, number, "".join([line, *(it for _, it in lines)]))
        rest = ((at, _parse(file, at, it)) for at, it in lines if not it.isspace())
        second = list(islice(rest, 1))
        is_list = isinstance(first, list) and not second
        yield from enumerate(first, 1) if is_list else chain([(number, first)], second, rest)


def _lines(file: File) -> Iterator[tuple[int, str]]:
    limit = file.options.max_document_mb * MEGABYTE
    with file.open() as stream:
        buffered = io.BufferedReader(stream, MEGABYTE)  # type: ignore[type-var]
        text = io.TextIOWrapper(
            buffered, json.detect_encoding(buffered.peek(4)[:4]), "surrogateescape"
        )
        try:
            for number, line in enumerate(iter(partial(text.readline, limit), ""), 1):
                if len(line) < limit:
                    yield number, line
                elif number == 1 and line.startswith("["):
                    yield number, line + text.readline()
                else:
                    raise file.error(number, "is longer than ingestion.max_document_mb allows")
        except UnicodeError:
            raise UnreadableError(f"{file.name}: is not text.") from None


def _items(file: File, lines: Iterator[tuple[int, str]]) -> Iterator[Any]:
    """The items of the list that the line before has opened."""
    number = 1
    for number, line in lines:
        try:
            item = _parse(file, number, line.rstrip().removesuffix(","))
        except FactmillError:
            yield from _parse(file, number, "".join(["[", line, *(it for _, it in lines)]))
            return
        yield item
    raise file.error(number, "is not valid JSON: its list never ends")


def _parse(file: File, line: int, text: str) -> Any:
    """The value of `text`, which starts on `line`."""
    try:
        return from_json(text)
    except TypeError:  # some of its bytes are not UTF-8
        return _parse(file, line, file.decode(text.encode(errors="surrogateescape"), None, line))
    except ValueError as error:
        mended = _ESCAPE.sub(lambda found: r"\ufffd" if found[1] else found[0], text)
        if mended != text:
            return _parse(file, line, mended)
        cause, _, place = str(error).partition(" at line ")
        below = min(int(place.partition(" ")[0] or 1) - 1, text.rstrip().count("\n"))
        raise file.error(line + below, f"is not valid JSON: {cause}") from None
