"""The demo's invented entities, and all that is true of them."""

from dataclasses import dataclass, field
from itertools import product
from random import Random
from typing import NamedTuple

import pandas as pd

from factmill.candidates.splits import fold_of, is_held_out
from factmill.tables import PAIR

_SIZES = {"country": 12, "city": 80, "university": 16, "firm": 92, "person": 400}
_NAMESAKES = 0.04
"""The share of cities and people that bear the name of another."""

_RINGS = 3

_STARTS = (
    "Al Bel Cor Dra El Fen Gal Hol Is Jor Kel Lum Mar Nor Os Pel Quin Ros Sel Tor Ul Ven Yar Zel"
)
_MIDDLES = "a e i o an er il om ur esh"
_ENDINGS = {
    "country": "via nia stan",
    "city": "burg ford mouth wick stad",
    "university": "ton dale",
    "firm": "tex co dyne",
    "person": "sen ski ez ard ov ini",
}
_GIVEN_NAMES = (
    "Ada Boris Chloé Dario Edda Farid Greta Hugo Inés Jonas Kaia Lev Mira Nils Oona Pavel"
)
_TRADES = "Mills Shipping Foods Instruments Textiles Motors"


@dataclass(frozen=True)
class Entity:
    """Something invented. `short` is what a text calls it once it has been introduced."""

    id: str
    type: str = field(compare=False)
    name: str = field(compare=False)
    short: str = field(compare=False)


class Fact(NamedTuple):
    """Something true."""

    head: Entity
    relation: str
    tail: Entity


Entities = dict[str, list[Entity]]
"""The entities of each type."""


def invent_entities(random: Random) -> Entities:
    """Entities with names made of syllables, a few of them shared."""
    entities: Entities = {}
    for kind, size in _SIZES.items():
        syllables = product(_STARTS.split(), _MIDDLES.split(), _ENDINGS[kind].split())
        names = [
            _name(kind, "".join(word), random) for word in random.sample(list(syllables), size)
        ]
        if kind in {"city", "person"}:
            shared = int(size * _NAMESAKES)
            names[-shared:] = names[:shared]
        entities[kind] = [Entity(f"{kind}{at}", kind, *name) for at, name in enumerate(names, 1)]
    return entities


def invent_facts(entities: Entities, random: Random) -> list[Fact]:
    """Facts that hang together as real ones do: people tend to stay near where they were born."""
    countries, cities, firms = entities["country"], entities["city"], entities["firm"]
    people, universities = entities["person"], entities["university"]
    country = {city: countries[at % len(countries)] for at, city in enumerate(cities)}
    seat = {body: random.choice(cities) for body in firms + universities}
    birthplace = {person: random.choice(cities) for person in people}
    land = country | {entity: country[city] for entity, city in (seat | birthplace).items()}

    def near(entity: Entity, choices: list[Entity]) -> Entity:
        weights = [20 if land[choice] == land[entity] else 1 for choice in choices]
        return random.choices(choices, weights)[0]

    facts = [Fact(city, "located_in", country[city]) for city in cities]
    facts += [Fact(city, "capital_of", country[city]) for city in cities[: len(countries)]]
    facts += [Fact(body, "based_in", city) for body, city in seat.items()]
    facts += [Fact(near(firm, people), "founded", firm) for firm in firms]
    facts += [Fact(firm, "subsidiary_of", near(firm, firms[:20])) for firm in firms[-24:]]
    for person in people:
        for relation, tail, share in (
            ("born_in", birthplace[person], 0.8),
            ("citizen_of", land[person], 0.3),
            ("lives_in", near(person, cities), 0.5),
            ("works_for", near(person, firms), 0.7),
            ("studied_at", near(person, universities), 0.4),
        ):
            if random.random() < share:
                facts.append(Fact(person, relation, tail))
    spouses = random.sample(people, len(people) // 2)
    for one, other in zip(spouses[::2], spouses[1::2], strict=True):
        facts += [Fact(one, "married_to", other), Fact(other, "married_to", one)]
    return facts


def invent_remarriages(entities: Entities, facts: list[Fact], random: Random) -> list[Fact]:
    """Couples who part and marry each other's partners, against the rule of one spouse.

    Each such marriage clashes with two others, in a ring that only decoding's solver can settle.
    """
    married = {fact.head for fact in facts if fact.relation == "married_to"}
    singles = [person for person in entities["person"] if person not in married]
    couples: list[tuple[Entity, Entity]] = []
    while len(couples) < 4 * _RINGS:
        four = random.sample(singles, 4)
        ring = list(product(four[:2], four[2:]))
        if _share_a_fold(ring):
            couples += ring
            singles = [person for person in singles if person not in four]
    return [Fact(one, "married_to", other) for it in couples for one, other in (it, it[::-1])]


def _share_a_fold(couples: list[tuple[Entity, Entity]]) -> bool:
    """At the default seed. Otherwise a model learns NA from one couple, and doubts the next."""
    pairs = pd.DataFrame([(one.id, other.id) for one, other in couples], columns=PAIR)
    return len(set(fold_of(pairs, seed=0))) == 1 and not is_held_out(pairs, seed=0).any()


def _name(kind: str, word: str, random: Random) -> tuple[str, str]:
    """A full name and its short form."""
    if kind == "person":
        return f"{random.choice(_GIVEN_NAMES.split())} {word}", word
    if kind == "firm":
        return f"{word} {random.choice(_TRADES.split())}", word
    name = f"{word} University" if kind == "university" else word
    return name, name
