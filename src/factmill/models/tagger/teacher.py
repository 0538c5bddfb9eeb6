"""A pretrained tagger of people, organizations, places and other names."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.decomposition import PCA
from torch import Tensor

from factmill.core.artifact import Artifact
from factmill.core.errors import FactmillError
from factmill.core.hub import from_hub
from factmill.core.parallel import parallel_map
from factmill.corpus.subwords import Pretrained, SubwordTokeniser
from factmill.mentions.mention import GENERAL_TYPES
from factmill.models.tagger.words import MOST_TOKENS, Words, label_words
from factmill.models.tensors import DEVICE, half_width

VECTOR_SIZE = 128
_PREFIXES = ("", "PER", "ORG", "LOC")
"""How the usual labels of the `GENERAL_TYPES` start."""
_SENTENCES_IN_TASK = 1_000
_TOKENS_AT_ONCE = 1_024


def teach(name: str, sentences: pd.DataFrame) -> tuple[pd.DataFrame, Artifact]:
    """The teacher's TAGS in `sentences`, and its tokens with their vectors, for its student."""
    pretrained = Pretrained.of(name, MOST_TOKENS)
    model = from_hub("AutoModelForTokenClassification", name).eval()
    vectors = model.get_input_embeddings().weight.detach().float().numpy()
    vectors = PCA(min(VECTOR_SIZE, *vectors.shape), random_state=0).fit_transform(vectors)
    # Sentences of like length go together, so that little is padded and few shapes are compiled.
    order = np.argsort(sentences["text"].str.len().to_numpy(), kind="stable")
    tasks = np.array_split(order, len(order) // _SENTENCES_IN_TASK + 1)
    tag = partial(_tag, model.to(half_width()), _label_map(name, model), pretrained)
    tags = pd.concat(parallel_map(tag, [sentences.iloc[np.sort(it)] for it in tasks[::-1]]))
    tokens = {"tokenizer": pretrained.tokenizer, "edges": pretrained.edges}
    return (
        tags.sort_values(["sentence", "start"], ignore_index=True),
        Artifact(tokens, {"vectors": (vectors / vectors.std()).astype(np.float32)}),
    )


def _tag(
    model: Any, label_map: Tensor, pretrained: Pretrained, sentences: pd.DataFrame
) -> pd.DataFrame:
    def read(pieces: Tensor, is_real: Tensor) -> Tensor:
        logits: Tensor = model(input_ids=pieces, attention_mask=is_real.long()).logits
        return (logits.float().softmax(dim=2) @ label_map.to(DEVICE)).clamp(min=1e-9).log()

    model.to(DEVICE)
    words = Words.of(sentences, SubwordTokeniser(pretrained.tokenizer))
    scores = label_words(words, pretrained.edges, label_map.shape[1], read, _TOKENS_AT_ONCE)
    return words.tags(scores, GENERAL_TYPES)


def _label_map(name: str, model: Any) -> Tensor:
    """[the teacher's labels, ours]. Their order differs from one model to the next."""
    labels = model.config.id2label
    if "O" not in labels.values():
        raise FactmillError(f"{name} tags no names: its labels are not such as O, B-PER and I-PER.")
    label_map = torch.zeros(len(labels), 1 + 2 * len(GENERAL_TYPES))
    for number, label in labels.items():
        place, _, kind = label.upper().partition("-")
        general = max(at for at, prefix in enumerate(_PREFIXES) if kind.startswith(prefix))
        label_map[number, 2 * general + 1 + (place in "IEL") if kind else 0] = 1
    return label_map
