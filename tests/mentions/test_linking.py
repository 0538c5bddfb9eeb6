import pandas as pd
import pytest

from factmill.corpus.ordinary_words import ordinary_words
from factmill.corpus.sentences import list_sentences
from factmill.mentions.linking import Linker
from factmill.tables import FACT
from factmill.tables.partitioned import PartitionedTable

FRENCH = [(f"f{n}", f"Painter {n}", "", "French painter") for n in range(5)]
ENTITIES = [
    ("ada", "Ada Lovelace", "", "English mathematician"),
    ("abe", "Abraham Lincoln", "", ""),
    ("lincoln", "Lincoln", "", "city in Nebraska"),
    ("london", "London", "", "city in England"),
    ("york", "York", "", ""),
    ("washington", "Washington", "", ""),
    ("paris", "Paris", "", ""),
    ("paris_tx", "Paris", "", ""),
    ("hilton", "Nicky Hilton", "York", ""),
    ("texas", "Texas", "", ""),
    ("france", "France", "", ""),
    ("who", "World Health Organization", "", ""),
    ("film", "Later", "", ""),
    ("aspirin", "aspirin", "", ""),
    ("acme", "Acme", "", ""),
    *FRENCH,
]
FACTS = [("paris_tx", "in", "texas"), ("paris", "in", "france"), ("paris", "twin", "london")]
FACTS += [(row[0], "nationality", "france") for row in FRENCH]
BACKGROUND = "We came later in the day to the city, and from then on took aspirin."


def links(text, document="a.txt", references=True):
    """The mentions, as their text and entity, of each sentence that names two entities."""
    entities = pd.DataFrame(ENTITIES, columns=["id", "name", "aliases", "description"])
    entities["aliases"] = entities["aliases"].map(str.split)
    corpus = pd.DataFrame({"document": [document, "b.txt"], "text": [text, BACKGROUND]})
    corpus["number"] = corpus.index
    words, sentences = ordinary_words(PartitionedTable.of(corpus)), list_sentences(corpus, "en")
    linker = Linker(entities, pd.DataFrame(FACTS, columns=FACT), words, references)
    found = linker(sentences, corpus).merge(sentences[["sentence", "text"]])
    return [
        [(it.text[it.start : it.end], it.entity) for it in own.itertuples()]
        for _, own in found.groupby("sentence")
        if own["entity"].nunique() > 1
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Later we left London for Texas.", ["london", "texas"]),
        ("Aspirin is sold in London.", ["aspirin", "london"]),
        ("From London we saw York Minster and Texas.", ["london", "texas"]),
        ("Denzel Washington left London for Texas.", ["london", "texas"]),
        ("Denzel Washington is here. Washington left London for Texas.", ["london", "texas"]),
        ("In Washington we met Ada Lovelace.", ["washington", "ada"]),
        ("We met Acme Chairman Abraham Lincoln.", ["acme", "abe"]),
        ("We left York for Texas.", ["york", "texas"]),
        ("We saw Paris in Texas.", ["paris_tx", "texas"]),
        ("We saw Paris in France.", ["paris", "france"]),
        ("We saw Paris and York.", ["paris", "york"]),
        ("We saw Lincoln and York.", ["lincoln", "york"]),
        ("We met Abraham Lincoln. Then Lincoln saw York.", ["abe", "york"]),
        ("We met Ada Lovelace. We saw Ralph Lovelace in York and Texas.", ["york", "texas"]),
        ("We met a French painter in York.", ["france", "york"]),
    ],
)
def test_names_are_linked_by_their_context(text, expected):
    assert [entity for _, entity in links(text)[-1]] == expected


def test_a_surname_needs_the_full_name_first():
    assert links("We saw Lovelace in York. We met Ada Lovelace. We saw Lovelace in Texas.") == [
        [("Lovelace", "ada"), ("Texas", "texas")]
    ]


def test_an_abbreviation_counts_once_it_is_defined():
    text = "The WHO is in York. We thank the World Health Organization (WHO). The WHO is in Texas."
    assert links(text) == [[("WHO", "who"), ("Texas", "texas")]]


@pytest.mark.parametrize(
    ("document", "opening"),
    [
        ("people/Ada_Lovelace.txt", "We remember Lovelace."),
        ("a.txt", "Ada Lovelace\n\nWe remember Lovelace."),
        ("a.txt", "Ada Lovelace was a mathematician."),
    ],
)
def test_a_pronoun_means_the_subject_while_the_text_is_about_her(document, opening):
    text = f"{opening} She was born in London. We now turn to Mary. She was born in York."
    assert links(text, document) == [[("She", "ada"), ("London", "london")]]


def test_it_and_the_city_mean_a_place():
    text = "London is old. It lies near York. It is said that Texas is big. Acme left the city."
    assert links(text) == [
        [("It", "london"), ("York", "york")],
        [("Acme", "acme"), ("the city", "london")],
    ]


def test_references_can_be_switched_off():
    text = "Ada Lovelace wrote. She saw York. Lovelace met a French painter in Texas."
    assert len(links(text)) == 2
    assert links(text, references=False) == []
