"""Whether the default's pretrained models, which know only English, can read a job's text."""

import re
from collections.abc import Iterable
from contextlib import suppress

from factmill.config.options import Options
from factmill.core.errors import FactmillError
from factmill.datasets.inputs.corpus import Corpus
from factmill.datasets.inputs.source import File

MULTILINGUAL = {
    "training": {"transformer": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"},
    "mentions": {"new_entities": False},
}
"""What a work folder gets if its text is in another language."""

SAMPLE_CHARACTERS = 100_000
ENGLISH_SHARE = 0.04
"""These words make up a fifth of English prose, and under half this share of other languages."""

_DOCUMENT_CHARACTERS = 5_000
_ENGLISH = re.compile("the|of|and|to|with|that|from|for|by|is|has|at|on|are|were|s?he|it|his|her")
_WORD = re.compile(r"[\u0e00-\U0010ffff]|[^\W\d_\u0e00-\U0010ffff]+")
"""In scripts without spaces, each character counts as a word."""


def is_english(texts: Iterable[str]) -> bool:
    """Whether the openings of the first `texts` are in English, or hold no word to tell by.

    >>> is_english(["Ulm is on the Danube."]), is_english(["Ulm liegt an der Donau."])
    (True, False)
    """
    sample = ""
    for text in texts:
        sample += f" {text[:_DOCUMENT_CHARACTERS]}"
        if len(sample) >= SAMPLE_CHARACTERS:
            break
    words = _WORD.findall(sample.lower())
    return len(list(filter(_ENGLISH.fullmatch, words))) >= ENGLISH_SHARE * len(words)


def has_english_text(options: Options) -> bool:
    """Whether the job's text is English. What cannot be read is left for the run to refuse."""
    with suppress(FactmillError):
        if options.corpus:
            return is_english(it[1] for it in Corpus(options.corpus, options.ingestion).documents())
        if options.train:
            start = File.at(options.train, options.ingestion).read(SAMPLE_CHARACTERS)
            return is_english(start.decode(errors="ignore").replace("\0", "").splitlines())
    return True
