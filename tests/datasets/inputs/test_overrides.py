import json

import pandas as pd
import pytest
from kedro.io import DatasetError

from factmill.core.errors import FactmillError
from factmill.datasets.inputs.overrides import AffinitiesDataset, RulesDataset, require_relations
from factmill.kb.rules import RuleSets
from factmill.tables import AFFINITY, RULES

RULE_HEADER = "kind,relation,other,holds,hard\n"


@pytest.fixture
def load(tmp_path):
    def load(dataset, text):
        (tmp_path / "mine.csv").write_text(text)
        return dataset(str(tmp_path / "mine.csv")).load()

    return load


@pytest.mark.parametrize(
    ("dataset", "schema"), [(RulesDataset, RULES), (AffinitiesDataset, AFFINITY)]
)
def test_no_file_is_no_override(dataset, schema):
    table = dataset(None).load()
    assert table.empty
    assert set(schema.names) <= set(table)


def test_rules_are_hard_unless_told(load):
    rules = load(
        RulesDataset, RULE_HEADER + "Many_Tails,born,,FALSE,\nshared_head,born,has,no,no\n"
    )
    assert rules[RULES.names].to_numpy().tolist() == [
        ["many_tails", "born", "", False, True, 0, 1.0, "given"],
        ["shared_head", "born", "has", False, False, 0, 1.0, "given"],
    ]


def test_affinities_default_to_the_papers_weight(load):
    cells = load(AffinitiesDataset, "relation;other;weight\na;b;\nb;a;0,25\n")
    assert cells["weight"].tolist() == [0.5, 0.25]


@pytest.mark.parametrize(
    ("dataset", "text", "cause"),
    [
        (
            RulesDataset,
            RULE_HEADER + "functional,born,,true,",
            "the kind must be one of shared_head",
        ),
        (RulesDataset, RULE_HEADER + "inverse,born,,true,", "needs an `other`"),
        (RulesDataset, RULE_HEADER + "symmetric,born,has,true,", "takes no `other`"),
        (RulesDataset, RULE_HEADER + "symmetric,born,,,", "`holds` must be true or false"),
        (RulesDataset, RULE_HEADER + "symmetric,born,,true,maybe", "`hard` must be true or false"),
        (RulesDataset, RULE_HEADER + "inverse,born,hsa,true,", "the KB has no relation 'hsa'"),
        (AffinitiesDataset, "relation,other,weight\nborn,has,2", "a number from 0 to 1"),
        (AffinitiesDataset, "relation,other,weight\nborn,,1", "the `other` is missing"),
        (AffinitiesDataset, "relation,other\nbron,has", "the KB has no relation 'bron'"),
    ],
)
def test_a_mistake_names_its_line(load, dataset, text, cause):
    with pytest.raises((DatasetError, FactmillError), match=f"mine.csv, line 2: .*{cause}"):
        require_relations(load(dataset, text), pd.DataFrame({"relation": ["born", "has"]}))


@pytest.fixture
def paper_folder(tmp_path):
    files = {
        "relation2id": {"NA": 0, "born": 1, "capital": 2},
        "subj_rel": [],
        "rel_obj": [["capital", "born"]],
        "subj_rel_obj": [["born", "capital"]],
        "subj_multi": ["born", "NA"],
        "obj_multi": [],
    }
    for stem, content in files.items():
        (tmp_path / f"{stem}.json").write_text(json.dumps(content))
    return tmp_path


def test_the_papers_files_forbid_what_they_do_not_list(paper_folder):
    sets = RuleSets.of(RulesDataset(str(paper_folder)).load(), ["born", "capital"])
    assert {name: allowed.tolist() for name, allowed in vars(sets).items()} == {
        "both_ways": [True, True],
        "shared_head": [[True, False], [False, True]],
        "shared_tail": [[True, True], [True, True]],
        "head_is_tail": [[False, False], [True, False]],
        "many_heads": [True, False],
        "many_tails": [False, False],
    }


@pytest.mark.parametrize("content", ["[[", "[1]"])
def test_a_broken_file_of_the_papers_is_named(paper_folder, content):
    (paper_folder / "rel_obj.json").write_text(content)
    with pytest.raises(DatasetError, match=r"rel_obj\.json(, line 1: is not valid|: must list)"):
        RulesDataset(str(paper_folder)).load()


def test_the_published_rules_are_read_in_their_direction(shared_data):
    rules = RulesDataset(str(shared_data / "ye2020/english")).load()
    sets = RuleSets.of(rules, ["capital", "birthPlace"])
    assert sets.head_is_tail[0, 1]
    assert not sets.head_is_tail[1, 0]
