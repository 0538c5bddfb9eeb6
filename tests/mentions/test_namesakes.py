import re

import pandas as pd
import pytest

from factmill.mentions.mention import LOCATION, Mention
from factmill.mentions.namesakes import Places, without_namesakes
from factmill.mentions.new_entities import NEW_NAME
from factmill.tables import FACT

TOWNS = [(f"{region}{n}", "in", region) for region in ("Pellia", "Orlo") for n in range(6)]
KB = [*TOWNS, ("Velto", "in", "Orlo"), ("Ulm", "in", "Ward"), ("Ward", "in", "Pellia")]
KB += [("Pier", "in", "Port")]


def meant(text, facts=KB):
    triples = pd.DataFrame(facts, columns=FACT)
    known = sorted({*triples["head"], *triples["tail"], "Lone"})
    mentions = [
        Mention(*it.span(), it[0], it[0], "name", LOCATION)
        if it[0] in known
        else Mention(*it.span(), f"new:{it[0].lower()}.location", it[0], NEW_NAME, LOCATION)
        for it in re.finditer(r"[A-Z]\w+", text)
    ]
    found = without_namesakes(text, mentions, Places(known, triples))
    return [it.entity for it in found if it.name not in ("Pellia", "Orlo")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in Velto, Pellia, as Velto grew", ["new:velto.pellia"] * 2),
        ("in Velto, not Velto, Pellia; in Velto", ["Velto", "new:velto.pellia", "Velto"]),
        ("in Velto, Pellia; in Velto, Orlo", ["new:velto.pellia", "Velto"]),
        ("not Velto, Pellia, but Velto in Orlo", ["new:velto.pellia", "Velto"]),
        ("in Port, Pellia", ["Port"]),
        ("in Velto, Pellia and Orlo", ["Velto"]),
        ("in Ulm, Pellia", ["Ulm"]),
        ("in Lone, Pellia", ["Lone"]),
        ("in Brello, Pellia; in Brello, Orlo", ["new:brello.pellia", "new:brello.orlo"]),
    ],
)
def test_a_region_tells_namesakes_apart(text, expected):
    assert meant(text) == expected


def test_a_kb_that_puts_towns_only_in_districts_rules_none_out_of_a_country():
    districts = [(f"D{n}", "in", "State") for n in range(6)]
    districts += [("State", "in", "Pellia"), *((f"S{n}", "in", "Pellia") for n in range(6))]
    districts += [(f"D{n}{m}", "in", f"S{n}") for n in range(6) for m in range(3)]
    assert meant("in Velto, Pellia", [*districts, ("Velto", "in", "D0")]) == ["Velto"]
