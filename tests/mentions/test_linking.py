import re
from itertools import groupby

import pandas as pd
import pytest

from factmill.core.artifact import Artifact
from factmill.corpus.ordinary_words import ordinary_words
from factmill.mentions.linking import Linker
from factmill.pipelines.mentions.nodes import split_sentences
from factmill.tables import FACT, RELATION_NAMES, TAGS, empty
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


def mentions_of(*given, **options):
    """Each mention's sentence, text and entity."""
    found = linked(*given, **options)
    return [(it.sentence, it.text[it.start : it.end], it.entity) for it in found.itertuples()]


def linked(text, entities=ENTITIES, document="a.txt", references=True, tagged=None):
    """MENTIONS. `tagged` has a tagger's type for each name, and it is surer of longer ones."""
    entities = pd.DataFrame(entities, columns=["id", "name", "aliases", "description"])
    entities = entities.assign(
        aliases=entities["aliases"].map(str.split), types=[[]] * len(entities)
    )
    corpus = pd.DataFrame({"document": [document, "b.txt"], "text": [text, BACKGROUND]})
    documents = PartitionedTable.of(corpus.assign(number=corpus.index))
    (sentences,) = split_sentences(documents, entities, "en")
    tags = [
        (sentence, *found.span(), tagged[found[0]], len(found[0]) / 20)
        for sentence, own in zip(sentences["sentence"], sentences["text"], strict=True)
        for found in (re.finditer("|".join(sorted(tagged, key=len)[::-1]), own) if tagged else ())
    ]
    tagger = Artifact({}, {"weights": None} if tagged else {})
    facts, words = pd.DataFrame(FACTS, columns=FACT), ordinary_words(documents)
    linker = Linker(entities, facts, empty(RELATION_NAMES), words, tagger, references)
    found = linker(sentences, *documents, pd.DataFrame(tags, columns=TAGS.names))
    return found[found["document"] == document].merge(sentences[["sentence", "text"]])


def links(text, document="a.txt", references=True):
    """The mentions, as their text and entity, of each sentence that names two entities."""
    found = groupby(mentions_of(text, ENTITIES, document, references), key=lambda it: it[0])
    sentences = [[it[1:] for it in own] for _, own in found]
    return [own for own in sentences if len({entity for _, entity in own}) > 1]


def entities_in(text, names, **options):
    known = [(name, name, "", "") for name in names]
    return [entity for *_, entity in mentions_of(text, known, **options)]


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


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("HOUSE OF TARN", "House of Tarn"),
        ("Kessel Yards", "KESSEL YARDS"),
        ("Dorrim", "Dorrim Inc."),
        ("Dorrim GmbH", "Dorrim"),
        ("Kessel Yards", "Kessel Yards Ltd"),
        ("Duffield Yards", "Du\N{LATIN SMALL LIGATURE FFI}eld Yards"),
        ("Dorrim", "Dor\N{SOFT HYPHEN}rim"),
        ("Dorrim", "Dor\N{ZERO WIDTH SPACE}rim"),
        ("Kessel Yards", "Kessel   Yards"),
        ("Kessel Yards", "Kessel\tYards"),
        ("Kessel Yards", "Kes-\nsel Yards"),
        ("Kessel-Orr", "Kessel-\nOrr"),
        ("Whee! Games", "Whee! Games"),
        ("loop diuretic", "loop diuretics"),
    ],
)
def test_a_name_is_linked_however_it_is_set(name, written):
    found = mentions_of(
        f"We took {written} with us to Ulm.", [("it", name, "", ""), ("ulm", "Ulm", "", "")]
    )
    assert [(sentence, entity) for sentence, _, entity in found] == [(0, "it"), (0, "ulm")]


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("North Tarnia trades with Tarnia.", ["North Tarnia", "Tarnia"], [0, 1]),
        ("We ran a lung function test (LFT). The LFT was normal.", ["LFT"], []),
        (
            "Kessel Yards was built by Jon Orr. He was born in Ulm.",
            ["Kessel Yards", "Jon Orr", "Ulm"],
            [0, 1, 2],
        ),
        (
            "Mira Orr married Jon Orr. He was born in Ulm.",
            ["Mira Orr", "Jon Orr", "Ulm"],
            [0, 1, 2],
        ),
    ],
)
def test_what_only_looks_like_an_entity_is_not_linked_to_it(text, names, expected):
    assert entities_in(text, names) == [names[at] for at in expected]


def test_in_a_kb_of_concepts_ordinary_words_are_names():
    known = [("asa", "Aspirin", "", ""), ("town", "town", "city", ""), ("x", "fever", "", "")]
    found = mentions_of("The city gave out aspirin.", known)
    assert [entity for *_, entity in found] == ["town", "asa"]


TAGGED = {"Mira Oss": "person", "Oss": "person", "Ulm": "location", "Danish": "other"}
TAGGED |= dict.fromkeys(["Ulm Yards Ltd", "Ulm Yards", "Dorrim Inc"], "organization")
TAGGED |= dict.fromkeys(["Ulm Ship Yards", "USY", "Werft", "Later"], "organization")
TAGGED |= dict.fromkeys(["Oss Mira", "Mira Ann Oss", "Mira A. Oss"], "person")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We met Mira Oss. Oss is in Ulm.", ["new:mira_oss", "new:mira_oss", "Ulm"]),
        ("Mira Oss paints. She lives in Ulm.", ["new:mira_oss", "new:mira_oss", "Ulm"]),
        ("We left Ulm Yards Ltd, or Ulm Yards.", ["new:ulm_yards"] * 2),
        ("We saw a Danish ship of Dorrim Inc in Ulm.", ["Dorrim", "Ulm"]),
        ("We left Ulm Ship Yards, as USY grew.", ["new:ulm_ship_yards"] * 2),
        ("We left Ulm Yards (German: Werft). Werft grew.", ["new:ulm_yards"] * 3),
        ("We left Ulm, also known as Werft.", ["Ulm"] * 2),
        ("Ulm Yards (1901), formerly known as Werft or USY, grew.", ["new:ulm_yards"] * 3),
        ("Ulm Yards or Werft is a firm.", ["new:ulm_yards"] * 2),
        ("Ulm Yards or Werft will grow.", ["new:ulm_yards", "new:werft.organization"]),
        ("Ulm, also called Werft, grew. We left Werft or Dorrim Inc.", ["Ulm"] * 3 + ["Dorrim"]),
        ("Ulm, also called Werft. We left Werft or Ulm Yards.", ["Ulm"] * 3 + ["new:ulm_yards"]),
        ("We met Mira Oss, or Oss Mira.", ["new:mira_oss"] * 2),
        ("We met Mira Ann Oss. We saw Mira A. Oss.", ["new:mira_ann_oss"] * 2),
        ("Later we left Ulm.", ["Ulm"]),
        ("We left Ulm (Owner: Werft).", ["Ulm", "new:werft.organization"]),
        ("We left Ulm, known as Werft's home.", ["Ulm", "new:werft.organization"]),
    ],
)
def test_a_tagger_adds_new_entities_and_says_where_names_end(text, expected):
    assert entities_in(text, ["Ulm", "Dorrim"], tagged=TAGGED) == expected


def test_a_new_entity_is_as_sure_as_its_best_tag_and_a_known_one_is_sure():
    text = "Mira Oss paints. She saw Werft. Oss is in Ulm."
    found = linked(text, [("Ulm", "Ulm", "", "")], tagged=TAGGED)
    assert found["confidence"].tolist() == pytest.approx([0.4, 0.4, 0.25, 0.4, 1])


def test_initials_mean_the_bearer_that_the_document_has_named():
    known = [("short", "NWR", "", ""), ("long", "Norwell Rail", "NWR", "")]
    for text, meant in [("We took Norwell Rail, as NWR runs.", "long"), ("We took NWR.", "short")]:
        assert {entity for *_, entity in mentions_of(text, known)} == {meant}


def test_a_surname_is_not_the_town_nor_another_documents_person():
    assert (
        entities_in("We met Mira Oss. Oss paints.", ["Oss"], tagged=TAGGED) == ["new:mira_oss"] * 2
    )
    one, other = (entities_in(f"We {it} Oss.", ["Ulm"], tagged=TAGGED) for it in ("met", "saw"))
    assert len(one) == 1
    assert one != other


def test_a_surname_means_the_subject_though_others_bear_it():
    text = "Mira Ann Oss paints. We met Jon Oss. We saw Oss."
    tagged = dict.fromkeys(["Mira Ann Oss", "Jon Oss", "Oss"], "person")
    found = entities_in(text, ["Ulm"], tagged=tagged, document="Mira_Oss.txt")
    assert found == ["new:mira_ann_oss", "new:jon_oss", "new:mira_ann_oss"]
