"""The main job on finre's Chinese text, with the training facts as KB and the rest as gold."""

import csv

import pandas as pd

from benchmarks.commands import factmill, parser, show
from factmill.tables import FACT

COLUMNS = ["head", "tail", "relation", "text"]


def main() -> None:
    """Run the job, and score the accepted facts."""
    given = parser(__doc__).parse_args()
    rows = pd.concat(
        pd.read_csv(path, sep="\t", names=COLUMNS, quoting=csv.QUOTE_NONE).assign(split=path.stem)
        for path in (given.data / "finre" / f"{it}.txt" for it in ("train", "valid", "test"))
    )
    facts = rows[rows["relation"] != "unknown"].drop_duplicates(FACT)
    is_known, folder = facts["split"] == "train", given.work / "chinese"
    names = pd.concat([rows["head"], rows["tail"]]).unique()
    tables = {
        "corpus": rows[["text"]].drop_duplicates(),
        "triples": facts.loc[is_known, FACT],
        "entities": pd.DataFrame({"id": names, "name": names}),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    factmill(folder / "work", {name: folder / f"{name}.csv" for name in tables})

    found = pd.read_parquet(folder / "work" / "08_reporting" / "facts.parquet").query("accepted")
    right, gold = len(found.merge(facts.loc[~is_known, FACT])), (~is_known).sum()
    figures = {"precision": right / max(len(found), 1), "recall": right / gold}
    show([{"accepted": len(found), **figures, "f1": 2 * right / (len(found) + gold)}])


if __name__ == "__main__":
    main()
