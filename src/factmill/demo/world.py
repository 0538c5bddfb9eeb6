"""A small invented world as ordinary input files, with true facts left out of its KB."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

import pandas as pd

from factmill.demo.extras import invent_newcomers, invent_values
from factmill.demo.facts import (
    Entities,
    Entity,
    Fact,
    invent_entities,
    invent_facts,
    invent_remarriages,
)
from factmill.demo.wording import JOBS, MENTIONS, OPENINGS, STATEMENTS, SUBJECTS
from factmill.tables import FACT

_LEFT_OUT = 0.12
"""The share of the stated pairs whose facts the KB lacks."""

_UNSTATED = 0.08
"""The share of the facts that no sentence states."""

_UNTYPED = 0.15
_IDLE_MENTIONS = 2
"""The sentences of each document that name its subject beside an entity picked at random."""


@dataclass(frozen=True)
class World:
    """Input files by their paths, and the TRIPLES that the corpus states but the KB lacks."""

    files: dict[str, bytes]
    missing: pd.DataFrame
    missing_values: pd.DataFrame
    of_newcomers: pd.DataFrame
    """The facts whose heads the KB lacks. They go by their names."""


def generate(seed: int) -> World:
    """The world of a seed: `corpus/` with a document for each subject, and the KB's two tables."""
    random = Random(seed)
    entities = invent_entities(random)
    facts = invent_facts(entities, random)
    stated = [fact for fact in facts if random.random() >= _UNSTATED]
    hidden = {_pair(fact) for fact in random.sample(stated, int(len(stated) * _LEFT_OUT))}
    missing = [fact for fact in facts if _pair(fact) in hidden]
    known = [fact for fact in facts if _pair(fact) not in hidden]

    texts = _corpus(entities, facts, {*stated, *missing}, random)
    described = (_describe(entity, random) for group in entities.values() for entity in group)
    texts["entities.tsv"] = _tsv([("id", "name", "aliases", "types"), *described])
    remarriages = invent_remarriages(entities, facts, random)
    texts["corpus/weddings.txt"] = _announce(remarriages, random)
    values = dict(invent_values(entities, random))
    texts |= {f"corpus/register/{fact[0]}.txt": text for fact, text in values.items()}
    missing_values = random.sample(list(values), int(len(values) * _LEFT_OUT))
    known_values = [fact for fact in values if fact not in missing_values]
    texts["triples.tsv"] = _tsv([FACT, *map(_row, known), *known_values])
    newcomers = invent_newcomers(entities, random)
    texts |= _corpus(entities, newcomers, set(newcomers), random)
    files = {path: text.encode() for path, text in texts.items()}
    left_out = (map(_row, missing + remarriages), missing_values, map(_row, newcomers))
    return World(files, *(pd.DataFrame(it, columns=FACT) for it in left_out))


def _corpus(
    entities: Entities, facts: list[Fact], stated: set[Fact], random: Random
) -> dict[str, str]:
    """A document about each head: its facts, among sentences that only mention others."""
    drafts: dict[Entity, list[tuple[str, Entity]]] = defaultdict(list)
    for fact in facts:
        if fact in stated:
            wordings = random.sample(STATEMENTS[fact.relation], random.choice([1, 1, 2]))
            drafts[fact.head] += [(wording, fact.tail) for wording in wordings]
        # Distant labels are noisy: some sentences of a true pair do not state its fact.
        if (idle := MENTIONS.get((fact.head.type, fact.tail.type))) and random.random() < 0.1:
            drafts[fact.head].append((random.choice(idle), fact.tail))
    documents = {}
    for subject, draft in drafts.items():
        kinds = [kind for kind in MENTIONS if kind[0] == subject.type]
        for kind in random.choices(kinds, k=_IDLE_MENTIONS) if kinds else []:
            other = random.choice([entity for entity in entities[kind[1]] if entity != subject])
            draft.append((random.choice(MENTIONS[kind]), other))
        documents[f"corpus/{subject.type}/{subject.id}.txt"] = _write(subject, draft, random)
    return documents


def _write(subject: Entity, draft: list[tuple[str, Entity]], random: Random) -> str:
    """Hard-wrapped prose that introduces its subject, and then often uses the short name."""
    sentences = [_fill(random.choice(OPENINGS[subject.type]), subject.name, "", random)]
    for wording, other in random.sample(draft, len(draft)):
        name = subject.short if random.random() < 0.3 else subject.name
        sentences.append(_fill(wording, name, other.name, random))
    return f"{subject.name}\n\n{textwrap.fill(' '.join(sentences), 80, break_on_hyphens=False)}\n"


def _announce(facts: list[Fact], random: Random) -> str:
    """Lines that state each fact twice, with both names in full."""
    return "".join(
        _fill(wording, fact.head.name, fact.tail.name, random) + "\n"
        for fact in facts
        for wording in random.sample(STATEMENTS[fact.relation], 2)
    )


def _fill(wording: str, head: str, tail: str, random: Random) -> str:
    year, job, subject = random.randint(1950, 2020), random.choice(JOBS), random.choice(SUBJECTS)
    return wording.format(h=head, t=tail, year=year, job=job, subject=subject)


def _describe(entity: Entity, random: Random) -> tuple[str, ...]:
    """A row of entities.tsv. As in real KBs, a surname is no alias, and some types are unknown."""
    alias = entity.short if entity.type == "firm" else ""
    return entity.id, entity.name, alias, "" if random.random() < _UNTYPED else entity.type


def _pair(fact: Fact) -> frozenset[Entity]:
    return frozenset((fact.head, fact.tail))


def _row(fact: Fact) -> tuple[str, str, str]:
    return fact.head.id, fact.relation, fact.tail.id


def _tsv(rows: Iterable[Sequence[str]]) -> str:
    return "".join("\t".join(row) + "\n" for row in rows)
