"""The nodes of the `predict` pipeline."""

from functools import partial

import pandas as pd

from factmill.bundle import Bundle
from factmill.datasets.counts import count_kb
from factmill.datasets.graph import Graph, distinct_facts
from factmill.datasets.reviews import match_reviews
from factmill.kb.labels import list_pairs
from factmill.model.trained import TABLES, Trained
from factmill.parts import Parts
from factmill.tables import COUNTS, FACT
from factmill.text.bags import make_bags
from factmill.text.coverage import sentence_counts

UNPACKED = ["extractor", *(name for name in TABLES if name not in {"triples", "reviews"})]


def unpack_model(model: Trained) -> list[Bundle | pd.DataFrame]:
    """The extractor and the tables that it was trained with."""
    return [model.extractor, *(model.tables[name] for name in UNPACKED[1:])]


def update_kb(
    model: Trained, kb: Graph, reviews: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The model's KB and reviews with any that are given now; a new verdict replaces an old one."""
    tables = model.tables
    triples = distinct_facts(pd.concat([tables["triples"], kb.triples[FACT]]))
    # The earlier sample was drawn from other facts, so it says nothing of these.
    earlier = tables["reviews"].assign(sampled=False)
    given = match_reviews(reviews, tables["entities"], tables["relation_names"])
    reviews = pd.concat([earlier, given]).drop_duplicates(FACT, keep="last")
    counts = count_kb(triples, tables["entities"], tables["relation_names"], kb)
    return triples, reviews, counts


def collect_new_bags(sentences: Parts, model: Trained) -> tuple[Parts, pd.DataFrame]:
    """The bags and their pairs, each in the fold whose member never learnt its label."""
    bags = sentences.map(partial(make_bags, seed=model.seed))
    return bags, list_pairs(bags, model.seed)


def count_sentences(screened_links: Parts) -> pd.DataFrame:
    """The sentences that were kept, and those that were left out, by reason."""
    return pd.DataFrame(sentence_counts(screened_links), columns=COUNTS.names)
