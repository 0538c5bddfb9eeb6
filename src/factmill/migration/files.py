"""The results of factmill 0.1.0, which recorded one digest for each and no list of its files."""

import re
from pathlib import Path

_PLACES = ("0[2-8]_*/*", "08_reporting/*/*")
"""The second is for studies, each of which has a folder of results."""

_FILES = re.compile(
    r"""\w+\.parquet/part-\d{6}\.parquet
    | (word_vectors|extractor|model/extractor)/(arrays\.safetensors|description\.json)
    | model/alignment\.json
    | model/( affinity | entities | entity_profiles | entity_types | known_triples | ordinary_words
            | relation_names | reviews | rules | skipped_names | triples | typing_counts )\.parquet
    | exports/(facts\.(csv|ttl) | neo4j/(nodes|relationships)\.csv)
    | plots/(calibration|precision_recall)\.svg""",
    re.VERBOSE,
)
"""All that it wrote inside the results that are folders."""


def find_unlisted(workdir: Path) -> dict[Path, list[str]]:
    """What may be its results, by their names alone, each with the paths of the files inside."""
    places = (place for pattern in _PLACES for place in workdir.glob(pattern))
    return {place: names for place in places if (names := _files(place))}


def _files(place: Path) -> list[str]:
    if place.is_file():
        return ["."]
    names = (path.relative_to(place).as_posix() for path in place.rglob("*"))
    return [name for name in names if _FILES.fullmatch(f"{place.name}/{name}")]
