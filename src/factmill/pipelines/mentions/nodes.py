"""The nodes of the `mentions` stage."""

from functools import partial

import pandas as pd

from factmill.corpus.sentences import list_sentences
from factmill.mentions.linking import Linker
from factmill.mentions.skipping import without_skipped
from factmill.tables.partitioned import PartitionedTable


def split_sentences(documents: PartitionedTable, language: str) -> PartitionedTable:
    """Every sentence, heading and table row, with its place in its document."""
    return documents.map(partial(list_sentences, language=language))


def link_names(
    sentences: PartitionedTable, documents: PartitionedTable, linker: Linker
) -> PartitionedTable:
    """The mentions that each document gives by itself."""
    return sentences.map(linker, documents)


def keep_mentions(links: PartitionedTable, skipped_names: pd.DataFrame) -> PartitionedTable:
    """The links that the corpus as a whole does not speak against."""
    return links.map(partial(without_skipped, skipped_names))
