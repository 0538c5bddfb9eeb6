"""The demo's dates and numbers, and the people whom its KB has never heard of."""

from collections.abc import Iterator
from datetime import date, timedelta
from random import Random

from factmill.demo.facts import Entities, Entity, Fact

_NEWCOMERS = 24
_GIVEN_NAMES = ("Anna", "David", "Elena", "Marco", "Sara", "Tomas")
_SURNAMES = ("Brandvold", "Castellin", "Dunmoor", "Hallgren", "Ostrova", "Wexley")
_MILES = 2.589988
"""Square kilometres in a square mile."""

_LISTINGS = (
    "{h} went public on {t}.",
    "Shares in {h} have been listed since {t}.",
    "On {t}, {h} was floated on the stock exchange.",
)
_AREAS = ("{h} covers {t}.", "{h} has an area of {t}.", "The {t} of {h} are mostly flat.")
_OTHER_DATES = ("{h} closed a plant on {t}.", "A fire broke out at {h} on {t}.")
_OTHER_AREAS = (
    "A forest of {t} lies to the west of {h}.",
    "A flood near {h} drowned {t} of crops.",
)


def invent_values(entities: Entities, random: Random) -> Iterator[tuple[tuple[str, str, str], str]]:
    """Each fact as the KB would have it, with a text that states it beside a value that is idle."""
    for firm in entities["firm"]:
        day, other = (date(1950, 1, 1) + timedelta(random.randrange(25_000)) for _ in range(2))
        spelt = [f"{it.day} {it:%B %Y}" for it in (day, other)]
        yield (firm.id, "listed_on", str(day)), _write(firm, _LISTINGS, _OTHER_DATES, spelt, random)
    for city in entities["city"]:
        area, other_area = (random.randrange(200, 9000) / 10 for _ in range(2))
        spelt = [
            f"{it} km²" if random.random() < 0.7 else f"{it / _MILES:.1f} square miles"
            for it in (area, other_area)
        ]
        yield (city.id, "area_km2", f"{area:g}"), _write(city, _AREAS, _OTHER_AREAS, spelt, random)


def invent_newcomers(entities: Entities, random: Random) -> list[Fact]:
    """Where some people were born, and for whom they work. Each has its name as its id."""
    names = [(f"{given} {surname}", surname) for given in _GIVEN_NAMES for surname in _SURNAMES]
    return [
        Fact(Entity(name, "person", name, short), relation, random.choice(entities[kind]))
        for name, short in random.sample(names, _NEWCOMERS)
        for relation, kind in (("born_in", "city"), ("works_for", "firm"))
    ]


def _write(
    subject: Entity,
    stating: tuple[str, ...],
    idle: tuple[str, ...],
    values: list[str],
    random: Random,
) -> str:
    wordings = zip(map(random.choice, (stating, idle)), values, strict=True)
    return " ".join(
        random.sample([it.format(h=subject.name, t=value) for it, value in wordings], 2)
    )
