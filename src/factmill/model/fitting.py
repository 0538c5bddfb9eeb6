"""Cross-fitting: a reader and a prior for each fold, then the combiner on unseen pairs."""

from dataclasses import dataclass
from functools import partial

import joblib
import numpy as np
import pandas as pd
import torch
import torch._dynamo  # every optimizer imports it, which takes each forked worker a second
from scipy import sparse

from factmill.bundle import Bundle, Shelf
from factmill.kb.affinity import affinity_matrix
from factmill.kb.names import relation_levels
from factmill.kb.rules import RuleSets
from factmill.kb.split import FOLDS, pair_hash
from factmill.model import combiner, prior
from factmill.model.clues import Clues, Landmarks, surroundings
from factmill.model.extractor import Blueprint, Extractor, Member
from factmill.model.inputs import Inputs
from factmill.model.options import TrainingOptions
from factmill.model.signals import Block, Material, candidates
from factmill.parts import spread
from factmill.reader.examples import Examples
from factmill.reader.lesson import ReaderLesson
from factmill.reader.network import Lexicon
from factmill.reader.trainer import Epoch, Trainer
from factmill.reader.transformer import Pretrained
from factmill.segments import Floats, Ints
from factmill.tables import NO_FOLD
from factmill.text.clarity import share_closed


def fit(
    inputs: Inputs, options: TrainingOptions, seed: int, shelf: Shelf
) -> tuple[Bundle, pd.DataFrame]:
    """The trained model, and the history of its epochs."""
    course = Course.of(inputs, options, seed)
    trainer = Trainer(seed, shelf, course.fingerprint())
    trained = spread(partial(_train_member, course, trainer), course.folds)
    history = [epoch for _, epochs in trained for epoch in epochs]
    torch.manual_seed(seed)
    extractor = Extractor(course.material.blueprint, [member for member, _ in trained])
    history += _train_combiner(extractor, course, trainer)
    return extractor.bundle(), pd.DataFrame(history)


@dataclass(frozen=True)
class Course:
    """All that the members of one model learn from."""

    material: Material
    clues: Clues | None
    labels: sparse.csr_array
    rules: RuleSets
    vectors: Floats
    folds: list[int]

    @classmethod
    def of(cls, inputs: Inputs, options: TrainingOptions, seed: int) -> "Course":
        """Turn the tables into numbers."""
        relations, lexicon = inputs.relations["relation"].tolist(), _lexicon(inputs, options)
        folds = list(range(FOLDS)) if inputs.cross_fitted else [NO_FOLD]
        graph = paths = landmarks = None
        if options.prior:
            graph = surroundings(inputs, seed)
            paths = graph.paths(inputs.pairs)
            landmarks = Landmarks.of(graph, paths, inputs.entity_profiles, len(lexicon.types))
        blueprint = Blueprint(
            options=options,
            seed=seed,
            relations=relations,
            lexicon=lexicon,
            landmarks=landmarks,
            members=len(folds),
            closed_share=share_closed(inputs.sentences),
        )
        material = Material(inputs, blueprint, graph)
        clues = material.clues(np.arange(len(inputs.pairs)), paths) if paths else None
        rules, vectors = RuleSets.of(inputs.rules, relations), inputs.word_vectors.arrays["vectors"]
        return cls(material, clues, inputs.label_matrix(), rules, vectors, folds)

    def fingerprint(self) -> str:
        """A hash of all that training depends on."""
        material = self.material
        pairs = pd.util.hash_pandas_object(material.pairs).to_numpy()
        parts = (material.blueprint.model_dump_json(), material.bags, pairs, self.clues)
        return str(joblib.hash((*parts, self.labels, self.rules, self.vectors)))

    def unseen(self, folds: list[int], most: int) -> Ints:
        """Up to `most` of the labelled pairs in `folds`, both directions of each."""
        pairs = self.material.pairs
        found = np.flatnonzero(pairs["fold"].isin(folds) & (pairs["split"] != "test"))
        # The hash's low bits are as good as random, whatever made the split.
        draw = pair_hash(pairs.iloc[found]) % np.uint64(2**32)
        return found[draw < 2**32 * most / max(len(found), 1)]

    def examples(self, fold: int) -> Examples:
        """What the member that never sees `fold` learns from, and is validated on."""
        pairs = self.material.pairs
        heads, tails = pd.factorize(pd.concat([pairs["head"], pairs["tail"]]))[0].reshape(2, -1)
        train = np.flatnonzero(~pairs["fold"].isin([fold, NO_FOLD]))
        validation = self.unseen([fold], self.material.blueprint.options.validation_pairs)
        return Examples(heads, tails, self.labels, train, validation)


def _lexicon(inputs: Inputs, options: TrainingOptions) -> Lexicon:
    relations = inputs.relations
    pretrained = Pretrained.of(options.transformer) if options.encoder == "transformer" else None
    return Lexicon(
        words=[] if pretrained else inputs.word_vectors.description["words"],
        word_size=inputs.word_vectors.arrays["vectors"].shape[1],
        profile_size=len(inputs.entity_profiles["vector"].iloc[0]),
        pretrained=pretrained,
        types=sorted(inputs.entity_types["type"].unique()),
        levels=list(map(relation_levels, relations["relation"], relations["label"])),
        affinity=affinity_matrix(inputs.affinity, relations["relation"].tolist()).tolist(),
    )


def _train_member(course: Course, trainer: Trainer, fold: int) -> tuple[Member, list[Epoch]]:
    blueprint, examples = course.material.blueprint, course.examples(fold)
    which = "" if fold == NO_FOLD else f" {fold + 1}"
    torch.manual_seed(blueprint.seed * FOLDS + fold + 1)
    member = Member(blueprint)
    member.reader.start_from(course.vectors, examples.base_rates())
    lesson = ReaderLesson(member.reader, course.material.bags, examples, course.rules)
    history = trainer.train(f"reader{which}", lesson, blueprint.options)
    if member.prior and course.clues:
        member.prior.start_from(course.clues, examples)
        length = {"epochs": blueprint.options.prior_epochs, "patience": blueprint.options.patience}
        history += trainer.train(
            f"prior{which}",
            prior.PriorLesson(member.prior, course.clues, examples),
            prior.SCHEDULE.model_copy(update=length),
        )
    return member, history


def _train_combiner(extractor: Extractor, course: Course, trainer: Trainer) -> list[Epoch]:
    """Fit the combiner on pairs that are scored as test pairs are, if they hold enough facts."""
    pairs = course.unseen(course.folds, extractor.blueprint.options.calibration_pairs)
    if not extractor.combiner or course.labels[pairs].sum() < combiner.FEWEST_FACTS:
        return []
    blocks = course.material.blocks(pairs)
    found = spread(partial(_calibration_examples, extractor, course.labels), blocks)
    lesson = combiner.CombinerLesson(
        extractor.combiner, *map(np.concatenate, zip(*found, strict=True))
    )
    return trainer.train("combiner", lesson, combiner.SCHEDULE)


def _calibration_examples(
    extractor: Extractor, labels: sparse.csr_array, block: Block
) -> tuple[Floats, Ints, Floats]:
    (member,) = extractor.blind_to(block.fold)
    signals = block.signals(member)
    pair, relation = candidates([signals])
    hits = labels[block.pairs].toarray()[pair, relation]
    return block.features(signals, pair, relation), relation, hits
