"""The one scorer: each pair's probabilities from the members that never saw it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from factmill.bundle import Bundle
from factmill.kb.wording import Wording
from factmill.model.clues import surroundings
from factmill.model.evidence import STATED, best_sentences, quote, what_is_stated
from factmill.model.extractor import Extractor
from factmill.model.inputs import Aligned
from factmill.model.reasons import kb_reasons
from factmill.model.signals import Block, Material, Signals, candidates
from factmill.parts import spread
from factmill.segments import Floats, Ints
from factmill.tables import EVIDENCE, FACT, FLOOR, SCORES
from factmill.text.clarity import settings

LOWEST = 1e-4
"""Held-out pairs keep their scores down to this, and the others down to `FLOOR`."""
RANKS_KEPT = 20
"""A reader alone also keeps a held-out pair's best relations, however low, for Hits@K."""


def score(extractor: Bundle, inputs: Aligned) -> pd.DataFrame:
    """The `SCORES` of all the pairs that the model can judge."""
    return _score(Extractor.of(extractor), inputs)[0]


def score_with_evidence(extractor: Extractor, inputs: Aligned) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `SCORES`, and the `EVIDENCE` for those over the floor."""
    if inputs.pairs.empty:
        return SCORES.empty_table().to_pandas(), EVIDENCE.empty_table().to_pandas()
    scores, sentences = _score(extractor, inputs)
    return scores, quote(sentences, inputs.sentences)


def _score(extractor: Extractor, inputs: Aligned) -> tuple[pd.DataFrame, pd.DataFrame]:
    blueprint = extractor.blueprint
    graph = surroundings(inputs, blueprint.seed) if blueprint.landmarks else None
    judged = inputs.pairs[(inputs.pairs["split"] != "train") | inputs.cross_fitted]
    material = Material(replace(inputs, pairs=judged), blueprint, graph)
    of_rows = settings(inputs.sentences, material.bags.sentence, material.bags.characters)
    wording = Wording.of(inputs.entities, inputs.relation_names)
    blocks = material.blocks(np.arange(len(judged)))
    scored = spread(partial(_score_block, extractor, wording, of_rows), blocks)
    scores, sentences = zip(*scored, strict=True)
    return pd.concat(scores, ignore_index=True), pd.concat(sentences, ignore_index=True)


def _score_block(
    extractor: Extractor, wording: Wording, of_rows: Ints, block: Block
) -> tuple[pd.DataFrame, pd.DataFrame]:
    members = extractor.blind_to(block.fold)
    signals = [block.signals(member) for member in members]
    text = np.mean([one.text for one in signals], axis=0)
    pair, relation, probability = _probabilities(extractor, block, signals, text)
    scores = block.table.iloc[pair].reset_index(drop=True)
    scores = scores.assign(
        relation=pd.Index(extractor.blueprint.relations)[relation],
        probability=probability.astype(float),
        text_probability=text[pair, relation].astype(float),
        kb_reason="",
        stated=False,
    )

    shown = scores["probability"] >= FLOOR
    pair, relation = pair[shown.to_numpy()], relation[shown.to_numpy()]
    support = what_is_stated(block, np.mean([one.support for one in signals], axis=0), of_rows)
    best = best_sentences(block, support, pair, relation)
    scores.loc[shown, "stated"] = (best["support"][best["rank"] == 1] >= STATED).to_numpy()
    if prior := members[0].prior:
        scores.loc[shown, "kb_reason"] = kb_reasons(block, prior, pair, relation, wording)
    return scores[SCORES.names], best.join(scores.loc[shown, FACT].reset_index(drop=True), "fact")


def _probabilities(
    extractor: Extractor, block: Block, signals: list[Signals], text: Floats
) -> tuple[Ints, Ints, Floats]:
    """The pair, the relation and the probability of each candidate that is worth keeping."""
    held_out = block.table["split"].iloc[0] != "train"
    lowest = LOWEST if held_out else FLOOR
    if not extractor.combiner:
        kept = text >= lowest
        if held_out:
            kept |= text >= np.sort(text, axis=1)[:, -RANKS_KEPT:][:, :1]
        return kept.nonzero()[0], kept.nonzero()[1], text[kept]
    pair, relation = candidates(signals)
    combine = partial(extractor.combiner.probabilities, relation=relation)
    probability = np.mean([combine(block.features(one, pair, relation)) for one in signals], axis=0)
    kept = probability >= lowest
    return pair[kept], relation[kept], probability[kept]
