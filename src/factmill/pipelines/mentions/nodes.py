"""The nodes of the `mentions` stage. Those of the tagger import torch only if they have work."""

from functools import partial

import numpy as np
import pandas as pd

from factmill.core.artifact import Artifact
from factmill.corpus.sentences import document_number, list_sentences
from factmill.kb.names import wanted_relations
from factmill.mentions.gazetteer import Gazetteer
from factmill.mentions.linking import Linker
from factmill.mentions.matching import Matcher
from factmill.mentions.skipping import without_skipped
from factmill.tables import PAIR, SENTENCES, TAGS, empty
from factmill.tables.lookup import is_among
from factmill.tables.partitioned import PartitionedTable

_SENTENCES_IN_DRAW = 32
"""The teacher's sample takes a long document in runs of this many."""


def split_sentences(
    documents: PartitionedTable, entities: pd.DataFrame, language: str
) -> PartitionedTable:
    """Every sentence, heading and table row, with its place in its document."""
    stopped = entities.loc[entities["name"].str.contains(r"[!?] \S|[a-z]{4}\. \S"), "name"]
    names = Matcher(stopped.tolist()).find if len(stopped) else None
    return documents.map(partial(list_sentences, language=language, names=names))


def teach_tagger(
    sentences: PartitionedTable, is_wanted: bool, teacher: str, characters: int
) -> tuple[pd.DataFrame, pd.DataFrame, Artifact]:
    """A sample of the prose, the teacher's tags in it, and the teacher's tokens."""
    sample = empty(SENTENCES)
    if is_wanted:
        drawn = sentences.map(partial(_sample, characters / len(sentences) * 2)).concat()
        sample = _sample(characters, drawn)
    if sample.empty:
        return sample, empty(TAGS), Artifact({}, {})
    from factmill.models.tagger.teacher import teach

    return sample, *teach(teacher, sample)


def train_tagger(
    sample: pd.DataFrame,
    taught: pd.DataFrame,
    teacher: Artifact,
    entities: pd.DataFrame,
    known_triples: pd.DataFrame,
    relation_names: pd.DataFrame,
    ordinary_words: pd.DataFrame,
    epochs: int,
    seed: int,
) -> Artifact:
    """The tagger. It learns the names of the entities that are like those of the wanted facts."""
    if sample.empty:
        return Artifact({}, {})
    from factmill.models.tagger.student import train_student

    wanted = wanted_relations(relation_names)
    facts = known_triples[is_among(known_triples["relation"], wanted["relation"])]
    kinds = entities["types"].map(lambda types: types[0] if len(types) else "").astype("str")
    is_involved = is_among(entities["id"], pd.concat([facts[role] for role in PAIR]))
    listed = kinds.where(is_among(kinds, kinds[is_involved]), "").tolist()
    gazetteer = Gazetteer(entities, ordinary_words, {})
    names = [
        (sentence, start, end, listed[name.entities[0]], name.text)
        for sentence, text in zip(sample["sentence"], sample["text"], strict=True)
        for name, start, end in gazetteer.find(text)
        if name.entities and not name.is_doubtful
    ]
    found = pd.DataFrame(names, columns=["sentence", "start", "end", "type", "name"])
    return train_student(sample, teacher, taught, found.astype({"type": "str"}), epochs, seed)


def tag_sentences(sentences: PartitionedTable, tagger: Artifact) -> PartitionedTable:
    """The spans that the tagger takes for names; none, without a tagger."""
    if not tagger.arrays:
        return PartitionedTable.of(*[empty(TAGS)] * len(sentences))
    from factmill.models.tagger.student import tag_names

    return tag_names(tagger, sentences)


def link_names(
    sentences: PartitionedTable, documents: PartitionedTable, tags: PartitionedTable, linker: Linker
) -> PartitionedTable:
    """The mentions that each document gives by itself."""
    return sentences.map(linker, documents, tags)


def keep_mentions(links: PartitionedTable, skipped_names: pd.DataFrame) -> PartitionedTable:
    """The links that the corpus as a whole does not speak against."""
    return links.map(partial(without_skipped, skipped_names))


def _sample(characters: float, sentences: pd.DataFrame) -> pd.DataFrame:
    """Runs of prose up to so many `characters`, chosen by their documents' names and places."""
    prose = sentences[sentences["is_prose"]]
    ids = prose["sentence"].to_numpy()
    runs = prose[["document"]].assign(
        run=(ids - (document_number(ids) << 32)) // _SENTENCES_IN_DRAW
    )
    order = np.argsort(pd.util.hash_pandas_object(runs, index=False).to_numpy(), kind="stable")
    fits = prose["text"].str.len().to_numpy()[order].cumsum() <= characters
    return prose.iloc[np.sort(order[fits])].reset_index(drop=True)
