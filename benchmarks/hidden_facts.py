"""The hidden-fact test: take a fifth of the KB's pairs out, and count those that come back."""

import pandas as pd

from benchmarks.commands import factmill, parser, show, wiki_freebase
from factmill.candidates.splits import pair_hash
from factmill.decoding.conflicts import violations
from factmill.tables import FACT

HIDDEN_SHARE = 0.2
FIRST = 1_000


def hide(triples: pd.DataFrame, targets: list[str], seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The KB without a random share of the pairs that have a target fact, and what it lost."""
    pair = pd.Series(pair_hash(triples))
    with_target = pair[triples["relation"].isin(targets)].drop_duplicates()
    hidden = pair.isin(with_target.sample(frac=HIDDEN_SHARE, random_state=seed))
    return triples[~hidden], triples[hidden]


def main() -> None:
    """Run the main job on what is left of the KB."""
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=0, help="chooses the hidden pairs")
    options.add_argument("--preset", default="default")
    given = options.parse_args()
    inputs, workdir = wiki_freebase(given.data), given.work / f"hidden-{given.preset}-{given.seed}"
    targets = inputs["relations"].read_text().split()
    kept, hidden = hide(pd.read_csv(inputs["triples"], sep="\t"), targets, given.seed)
    left = given.work / f"triples-{given.seed}.tsv"
    given.work.mkdir(parents=True, exist_ok=True)
    kept.to_csv(left, sep="\t", index=False)

    print(factmill(workdir, inputs | {"triples": left, "preset": given.preset}).said)
    facts = pd.read_parquet(workdir / "08_reporting" / "facts.parquet")
    rules = pd.read_parquet(workdir / "04_feature" / "rules.parquet")
    broken = violations(facts.loc[facts["accepted"], FACT], rules, kept)
    found = {
        f"hidden in first {FIRST} by {column}": len(facts.nlargest(FIRST, column).merge(hidden))
        for column in ("kb_probability", "text_probability")
    }
    show([found | {"hard violations": broken.loc[broken["hard"], "count"].sum()}])


if __name__ == "__main__":
    main()
