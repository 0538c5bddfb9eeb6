"""Every family of model, fitted and scored on labelled files through the command."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

VERBS = {"made": "c d", "owns": "e f", "NA": "g h"}
SMALL = {
    "training.filters": 16,
    "training.epochs": 2,
    "training.prior_epochs": 1,
    "tracking": False,
}


def write(folder, split, relabel=str):
    """Rows whose two middle words give the relation. The first pair has two relations."""
    random = np.random.default_rng(len(split))
    relations = ["made", "owns", *random.choice(list(VERBS), 200)]
    with (folder / f"{split}.jsonl").open("w") as file:
        for number, relation in enumerate(relations):
            pair = f"{split}{max(number, 1)}"
            ends = {
                "h": {"id": f"h{pair}", "name": "a", "pos": [0, 1], "type": "thing"},
                "t": {"id": f"t{pair}", "name": "b", "pos": [3, 4], "type": "thing"},
            }
            words = ["a", *VERBS[relation].split(), "b", *random.choice(list("ij"), 4)]
            print(json.dumps({"token": words, "relation": relabel(relation), **ends}), file=file)
    return folder / f"{split}.jsonl"


def run(mill, workdir, **params):
    code, said = mill("--pipeline", "benchmark", workdir=workdir, **SMALL | params)
    assert code == 0, said
    metrics = json.loads((workdir / "08_reporting" / "metrics.json").read_text())
    scores = pd.read_parquet(workdir / "07_model_output" / "test_scores.parquet")
    return scores, metrics["before_decoding"]["average_precision"]


@pytest.mark.parametrize(
    "preset", ["default", "fast", "transformer", "acnn", "apcnn", "pcnn_mil", "dnnre"]
)
def test_each_preset_learns_and_is_blind_to_test_labels(mill, tmp_path, tiny_transformer, preset):
    given = {split: write(tmp_path, split) for split in ("train", "val", "test")}
    given |= {"preset": preset, "training.transformer": tiny_transformer}
    given |= {"training.pretrained_rate": 0.02, "training.na_share": 1}
    scores, precision = run(mill, tmp_path / "right", **given)
    assert precision > 0.9
    assert set(scores["relation"]) == {"made", "owns"}

    write(tmp_path, "test", {"made": "NA", "owns": "made", "NA": "owns"}.get)
    unmoved, precision = run(mill, tmp_path / "wrong", **given)
    assert precision < 0.5
    pd.testing.assert_frame_equal(unmoved, scores)


def test_a_saved_transformer_needs_its_source_no_more(mill, tmp_path, tiny_transformer):
    source = shutil.copytree(tiny_transformer, tmp_path / "source")
    given = {split: write(tmp_path, split) for split in ("train", "test")}
    given |= {"preset": "transformer", "training.transformer": source}
    scores, _ = run(mill, tmp_path / "work", **given)
    shutil.rmtree(source)
    (tmp_path / "work" / "07_model_output" / "scores.parquet").unlink()
    pd.testing.assert_frame_equal(run(mill, tmp_path / "work")[0], scores)

    code, said = mill(workdir=tmp_path / "work", force=True)
    assert (code, "source: cannot load this transformer" in said) == (1, True), said
