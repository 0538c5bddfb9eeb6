"""The hidden-fact test: take a fifth of the KB's pairs out, and count those that come back."""

import pandas as pd

from benchmarks.commands import factmill, parser, show, wiki_freebase
from factmill.candidates.splits import pair_hash
from factmill.decoding.conflicts import violations
from factmill.kb.values import DATE, NUMBER, agree
from factmill.tables import FACT

HIDDEN_SHARE = 0.2
FIRST = 1_000


def hide(triples: pd.DataFrame, targets: list[str], seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The KB without a random share of the pairs that have a target fact, and what it lost."""
    pair = pd.Series(pair_hash(triples))
    with_target = pair[triples["relation"].isin(targets)].drop_duplicates()
    hidden = pair.isin(with_target.sample(frac=HIDDEN_SHARE, random_state=seed))
    return triples[~hidden], triples[hidden]


def judge_values(facts: pd.DataFrame, hidden: pd.DataFrame) -> pd.DataFrame:
    """For dates and for numbers: how many hidden ones are accepted, and the share that is right."""
    found = facts[facts["accepted"]].merge(hidden.rename(columns={"tail": "known"}))
    kind = found["tail_datatype"].str.contains("date|Year").map({True: DATE, False: NUMBER})
    ids = (kind.astype("str") + ":" + found[it] for it in ("tail", "known"))
    found = found.assign(kind=kind, right=agree(*ids))
    return found.groupby("kind", as_index=False)["right"].agg(accepted="size", right="mean")


def main() -> None:
    """Run the main job on what is left of the KB."""
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=0, help="chooses what is hidden")
    options.add_argument("--values", action="store_true", help="add dates and areas to the KB")
    options.add_argument("--params", nargs="+", default=[], metavar="NAME=VALUE")
    given = options.parse_args()
    inputs, params = wiki_freebase(given.data), dict(it.split("=") for it in given.params)
    folder = given.work / f"hidden-{params.get('preset', 'default')}-{given.seed}-{given.values}"
    targets = inputs["relations"].read_text().split()
    kept, hidden = hide(pd.read_csv(inputs["triples"], sep="\t"), targets, given.seed)
    values = pd.read_csv(inputs["triples"].with_name("values.tsv"), sep="\t", dtype="str")
    hidden_values = values.sample(frac=HIDDEN_SHARE, random_state=given.seed)
    values = values.drop(hidden_values.index if given.values else values.index)
    left = {"triples": folder / "triples.tsv", "relations": folder / "relations.txt"}
    folder.mkdir(parents=True, exist_ok=True)
    pd.concat([kept, values]).to_csv(left["triples"], sep="\t", index=False)
    left["relations"].write_text("\n".join([*targets, *values["relation"].unique()]))

    cost = factmill(workdir := folder / "work", inputs | left | params)
    print(cost.said)
    facts = pd.read_parquet(workdir / "08_reporting" / "facts.parquet")
    rules = pd.read_parquet(workdir / "04_feature" / "rules.parquet")
    broken = violations(facts.loc[facts["accepted"], FACT], rules, kept)
    found = {
        f"hidden in first {FIRST} by {column}": len(
            facts.dropna(subset="kb_probability")
            .query("tail_datatype == ''")
            .nlargest(FIRST, column)
            .merge(hidden)
        )
        for column in ("kb_probability", "text_probability")
    }
    costs = {"minutes": cost.seconds / 60, "GB": cost.gigabytes}
    show([found | {"hard violations": broken.loc[broken["hard"], "count"].sum()} | costs])
    if given.values:
        show(judge_values(facts, hidden_values).to_dict("records"))


if __name__ == "__main__":
    main()
