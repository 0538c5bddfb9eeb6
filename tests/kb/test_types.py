import numpy as np
import pandas as pd
import pytest

from factmill.candidates.splits import FOLDS, fold_of
from factmill.kb.options import TypingOptions
from factmill.kb.types import given_types
from factmill.pipelines.entity_typing.nodes import assign_new_types, assign_types, find_contexts
from factmill.tables import FACT, NO_FOLD
from factmill.tables.partitioned import PartitionedTable

KB = pd.DataFrame(
    [(f"person{n}", "born", f"city{n % 20}") for n in range(60)]
    + [(f"person{n}", "works", f"firm{n % 10}") for n in range(59)],
    columns=FACT,
)
IDS = [*sorted({*KB["head"], *KB["tail"]}), "city99", "loner"]
CITIES = [name for name in IDS if name.startswith("city")]


def sort_of(entity):
    return entity.rstrip("0123456789")


def entities(untyped):
    types = [[] if name in {*untyped, "loner"} else [sort_of(name)] for name in IDS]
    return pd.DataFrame({"id": IDS, "name": IDS, "types": types})


def text(template, named=CITIES):
    """A passage for each of the `named`, and its mention."""
    ids, start = np.arange(len(named)), template.index("{")
    passages = pd.DataFrame({"passage": ids, "text": template.format("X")}).astype({"text": "str"})
    mentions = pd.DataFrame(
        {
            "sentence": ids,
            "entity": named,
            "start": start,
            "end": start + 1,
            "kind": "name",
            "type": "",
        }
    )
    passages["starts"] = pd.Series([[0]] * len(ids), dtype=object)
    return PartitionedTable.of(passages), PartitionedTable.of(mentions)


def assign(untyped, sentences=None, kb=KB, **options):
    sentences = sentences or text("{}", [])
    contexts = find_contexts(*sentences)
    types, _, counts = assign_types(
        entities(untyped), kb, contexts, TypingOptions(**options), seed=0
    )
    return types, counts


def test_rare_types_are_dropped_and_an_entity_keeps_its_commonest():
    types = [["rare", "c", "b", "a"], ["a", "b", "c", "a"], ["b", "a"], ["a"], []]
    listed = pd.DataFrame({"id": list("vwxyz"), "types": types})
    kept = given_types(listed, TypingOptions(min_entities=2, types_per_entity=2))
    assert kept.groupby("id")["type"].sum().to_dict() == {"v": "ab", "w": "ab", "x": "ab", "y": "a"}
    assert set(given_types(listed, TypingOptions(min_entities=1, max_types=1))["type"]) == {"a"}


def test_types_are_inferred_from_relations_and_checked():
    types, counts = assign(["person3", "city4", "firm5", "city99"])
    inferred = types[(types["source"] == "inferred") & (types["fold"] == NO_FOLD)]
    assert sorted(inferred["id"]) == ["city4", "firm5", "person3"]
    assert (types["type"] == types["id"].map(sort_of)).all()
    counts = counts.set_index("what")["count"]
    assert counts["entities with no type"] == 2
    assert counts["hidden entities whose best inferred type is right"] == 17
    assert counts["typed entities hidden to check inference"] == 17


@pytest.mark.parametrize("template", ["She lives in {}.", "{}", "他住在{}市"])
def test_an_entity_without_facts_is_typed_by_its_contexts(template):
    types, _ = assign(["city99"], text(template))
    assert types.loc[types["id"] == "city99", "type"].tolist() == ["city"] * (FOLDS + 1)


@pytest.mark.parametrize("untyped", [["person59"], IDS])
def test_a_fold_is_typed_without_its_own_facts(untyped):
    types, _ = assign(untyped)
    (own,) = fold_of(KB[KB["head"] == "person59"], seed=0)
    folds = types.loc[types["id"] == "person59", "fold"]
    assert set(folds) == {NO_FOLD, *range(FOLDS)} - {own}


def test_induced_types_find_the_sorts_and_mean_the_same_in_every_fold():
    types, _ = assign(IDS, clusters=3)
    assert set(types["source"]) == {"induced"}
    pairs = set(zip(types["id"].map(sort_of), types["type"], strict=True))
    assert len(pairs) == len({name for _, name in pairs}) == 3
    assert "tail of born" in dict(pairs)["city"]


@pytest.mark.parametrize("untyped", [["city99"], IDS])
def test_nothing_to_go_on_gives_no_guess(untyped):
    types, _ = assign(untyped, kb=KB[:0])
    assert set(types["source"]) <= {"given"}


def test_a_new_entity_gets_a_type_of_the_kbs_from_its_tag():
    named = [*IDS[:-2], "new:orlo", "new:mira"]
    tags = {"city": "location", "firm": "organization", "new:orlo": "location"}
    passages, (mentions,) = text("We saw {}.", named)
    tagged = mentions.assign(type=[tags.get(sort_of(it), "person") for it in named])
    contexts = find_contexts(passages, PartitionedTable.of(tagged))
    _, typer, _ = assign_types(entities([]), KB, contexts, TypingOptions(), seed=0)
    found = assign_new_types(pd.DataFrame({"id": named[-2:]}), contexts, typer)
    assert found.groupby("id")["type"].first().to_dict() == {
        "new:orlo": "city",
        "new:mira": "person",
    }
