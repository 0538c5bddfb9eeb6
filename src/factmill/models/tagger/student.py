"""A small recurrent tagger, which learns from the teacher's tags and from the KB's names."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from factmill.core.artifact import Artifact
from factmill.core.segments import Ints, ranges
from factmill.corpus.subwords import SubwordTokeniser
from factmill.mentions.mention import GENERAL_TYPES
from factmill.models.options import Schedule
from factmill.models.tagger.words import Words, label_words
from factmill.models.tensors import DEVICE, dropout, load_weights, tensor, weights_of
from factmill.models.trainer import Trainer
from factmill.tables.partitioned import PartitionedTable

SCHEDULE = Schedule(learning_rate=0.004, largest_gradient=1)
SIZE = 128
DROPOUT = 0.2
FEWEST_NAMES = 50
"""A type of the KB needs this many mentions to become one of the tagger's."""
FEWEST_STEPS = 400
"""A small corpus is passed over more often, to make this many."""
RARE = 2
"""A name is rare if it has at most this many mentions."""
UNLABELLED = -100
_TOKENS_IN_STEP = 700
_TOKENS_AT_ONCE = 8_000


class Tagger(nn.Module):
    """pieces [B, T] -> logits [B, T, labels]. The pieces keep the teacher's vectors."""

    vectors: Tensor

    def __init__(self, vectors: Tensor, types: int) -> None:
        super().__init__()
        self.register_buffer("vectors", vectors)
        self.input = nn.Linear(vectors.shape[1], SIZE)
        self.layers = nn.ModuleList(
            nn.LSTM(size, SIZE, batch_first=True) for size in (SIZE, SIZE, 2 * SIZE, 2 * SIZE)
        )
        self.output = nn.Linear(2 * SIZE, 1 + 2 * types)

    def forward(self, pieces: Tensor, is_real: Tensor) -> Tensor:
        """Score each piece. Sentences are reversed without their padding, so it has no say."""
        places = torch.arange(pieces.shape[1], device=pieces.device)
        turned = torch.where(is_real, is_real.sum(dim=1, keepdim=True) - 1 - places, places)
        back = (torch.arange(len(pieces), device=pieces.device)[:, None], turned)
        states = self.input(self._dropped(self.vectors[pieces]))
        for onwards, backwards in zip(self.layers[::2], self.layers[1::2], strict=True):
            both = [onwards(states)[0], backwards(states[back])[0][back]]
            states = self._dropped(torch.cat(both, dim=2))
        logits: Tensor = self.output(states)
        return logits

    def _dropped(self, values: Tensor) -> Tensor:
        return dropout(values, DROPOUT) if self.training else values


class TaggerTask:
    """Sentences with a label for most words."""

    def __init__(self, network: Tagger, words: Words, edges: Sequence[int], labels: Ints) -> None:
        self.network, self.words, self.edges, self.labels = network, words, edges, labels

    def draw(self, random: np.random.Generator) -> list[Ints]:
        """All sentences, in shuffled batches of about one length."""
        batches = list(
            self.words.batches(_TOKENS_IN_STEP, random.random(len(self.words.sentences)) * 4)
        )
        return [batches[at] for at in random.permutation(len(batches))]

    def loss(self, examples: Ints) -> Tensor:
        """The mean cross-entropy of these sentences' labelled words."""
        outputs = self.network(*self.words.padded(examples, self.edges))
        words, logits = self.words.of_words(examples, outputs)
        losses = functional.cross_entropy(logits, tensor(self.labels[words]), reduction="sum")
        return losses / _TOKENS_IN_STEP

    def validate(self) -> float:
        """Nothing: it is meant to learn its sample by heart, as that is often the whole corpus."""
        return np.nan


def train_student(
    sentences: pd.DataFrame,
    teacher: Artifact,
    taught: pd.DataFrame,
    names: pd.DataFrame,
    epochs: int,
    seed: int,
) -> Artifact:
    """A tagger that learns the `taught` TAGS, and the KB's `names`, which are TAGS in its types."""
    words = Words.of(sentences, SubwordTokeniser(teacher.description["tokenizer"]))
    labels, kb_types, types = merge_labels(words, taught, names)
    torch.manual_seed(seed)
    tagger = Tagger(torch.tensor(teacher.arrays["vectors"]), len(types))
    task = TaggerTask(tagger, words, teacher.description["edges"], labels)
    epochs = max(epochs, FEWEST_STEPS // len(list(words.batches(_TOKENS_IN_STEP))))
    schedule = SCHEDULE.model_copy(update={"epochs": epochs, "patience": epochs})
    Trainer(seed, {}, "").train("tagger", task, schedule)
    general = names[names["type"].map(kb_types).isin(GENERAL_TYPES)]
    learnt = {"types": types, "kb_types": kb_types, "recall": rare_name_recall(general, taught)}
    return Artifact(teacher.description | learnt, weights_of(tagger))


def rare_name_recall(names: pd.DataFrame, taught: pd.DataFrame) -> float:
    """The share of the KB's rarely met `names` that are among the `taught` TAGS to the letter.

    Those are most like the names that the KB lacks, so it tells how often one is found whole.
    """
    rare = names[names.groupby("name")["name"].transform("size") <= RARE]
    return (len(rare.merge(taught, on=["sentence", "start", "end"])) + 1) / (len(rare) + 1)


def merge_labels(
    words: Words, taught: pd.DataFrame, names: pd.DataFrame
) -> tuple[Ints, dict[str, str], list[str]]:
    """Each word's label, the tagger's type for each of the KB's, and all the tagger's types.

    A KB type is the general one that the teacher mostly gives its names. One that the teacher
    mostly overlooks, as it does diseases, is added. Where two spans overlap, the longer wins.
    """
    general = pd.Index(GENERAL_TYPES).get_indexer(pd.Index(taught["type"]))
    by_teacher = _paint(len(words.first_pieces), words.spans(taught), general)
    spans = words.spans(names)
    seen = np.array(["", *GENERAL_TYPES])[(by_teacher[spans[:, 1] - 1] + 1) // 2]
    votes = names.assign(seen=seen)[names["type"] != ""].groupby("type")["seen"]
    kb_types = {}
    for kind, own in votes:
        if (own != "").mean() >= 1 / 2:
            kb_types[str(kind)] = own[own != ""].mode().iloc[0]
        elif len(own) >= FEWEST_NAMES:
            kb_types[str(kind)] = str(kind)
    types = list(dict.fromkeys([*GENERAL_TYPES, *kb_types.values()]))
    named = names["type"].map(kb_types).astype("str").fillna(pd.Series(seen, names.index))
    kinds = np.concatenate([pd.Index(types).get_indexer(pd.Index(named)), general])
    spans = np.concatenate([spans, words.spans(taught)])
    kept = _longest(spans, len(by_teacher))
    return _paint(len(by_teacher), spans[kept], kinds[kept]), kb_types, types


def tag_names(tagger: Artifact, sentences: PartitionedTable) -> PartitionedTable:
    """The TAGS in the prose of each partition."""
    network = Tagger(torch.tensor(tagger.arrays["vectors"]), len(tagger.description["types"]))
    load_weights(network.to(DEVICE).eval(), tagger.arrays)
    tokeniser = SubwordTokeniser(tagger.description["tokenizer"])
    return sentences.map(partial(_tag, network, tokeniser, tagger))


def _tag(
    network: Tagger, tokeniser: SubwordTokeniser, tagger: Artifact, sentences: pd.DataFrame
) -> pd.DataFrame:
    words, labels = (
        Words.of(sentences[sentences["is_prose"]], tokeniser),
        network.output.out_features,
    )
    scores = label_words(words, tagger.description["edges"], labels, network, _TOKENS_AT_ONCE)
    return words.tags(scores, tagger.description["types"])


def _paint(count: int, spans: Ints, kinds: Ints) -> Ints:
    """The labels of `count` words, from `spans` that do not overlap. Kind -1 is not known."""
    labels, lengths = np.zeros(count, np.int64), spans[:, 1] - spans[:, 0]
    labels[ranges(spans[:, 0], lengths)] = (2 * kinds + 2).repeat(lengths)
    labels[spans[:, 0]] -= 1
    labels[ranges(spans[kinds < 0, 0], lengths[kinds < 0])] = UNLABELLED
    return labels


def _longest(spans: Ints, count: int) -> Ints:
    """The rows of the spans that no longer one overlaps, nor an earlier one as long."""
    taken, kept = np.zeros(count, np.bool_), []
    for row in np.argsort(spans[:, 0] - spans[:, 1], kind="stable"):
        if not taken[slice(*spans[row])].any():
            taken[slice(*spans[row])] = True
            kept.append(row)
    return np.array(kept, np.int64)
