"""Small random bags, and readers for them."""

import numpy as np
import pandas as pd
import pytest
import torch

from factmill.corpus.subwords import Pretrained
from factmill.features.encoding import Encoding
from factmill.features.entities import EntityFeatures
from factmill.features.pairs import EncodedPairs
from factmill.features.text import encode_text
from factmill.models.config import ReaderConfig
from factmill.models.options import PRETRAINED, ReaderOptions
from factmill.models.reader.network import Reader
from factmill.pipelines.benchmark.splits import marked_mentions
from factmill.tables.partitioned import PartitionedTable

WORDS = list("abcdefghij")
SMALL = {"filters": 6, "generator_size": 4, "constraint": "none"}


@pytest.fixture(scope="session")
def tiny_transformer(tmp_path_factory):
    """A folder with a BERT of random weights that knows the words."""
    transformers = pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("bert")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    transformers.BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(tokens), num_hidden_layers=2, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def encode():
    """The rows of `bags` in `texts`, as a reader with these `options` is given them."""

    def run(texts, bags, options, vocabulary=WORDS[:-1], transformer=None, seed=0):
        encoding = encoding_for(options, vocabulary, transformer)
        passages = pd.DataFrame({"passage": range(len(texts)), "text": texts, "mentions": 2})
        pairs, random = bags.drop_duplicates(["head", "tail"]), np.random.default_rng(seed)
        entities = EntityFeatures(
            random.integers(3, size=(len(pairs), 2, 2)),
            random.integers(5, size=(len(pairs), 2)),
            random.random((5, 3), np.float32),
        )
        passages["starts"] = [[0]] * len(texts)
        mentions = marked_mentions(bags, passages.assign(document=""))
        text = encode_text(*map(PartitionedTable.of, (passages, mentions, bags)), pairs, encoding)
        return EncodedPairs.of(list(text), [vars(entities)], encoding.edges)

    return run


def encoding_for(options, vocabulary=WORDS[:-1], transformer=None):
    folder = transformer or (options.encoder in PRETRAINED and options.transformer)
    return Encoding(
        seed=0,
        unfolded_share=0,
        relations=["a", "b", "c"],
        types=["person", "place"],
        uses_types=True,
        mention_types=[""] * (options.encoder == "passage"),
        vocabulary=vocabulary,
        pretrained=Pretrained.of(str(folder), options.max_length, options.layers)
        if folder
        else None,
        max_length=options.max_length,
        margin=options.margin,
        closed_share=1,
    )


@pytest.fixture
def make_bags(encode):
    """Bags of these sizes over random sentences of one-letter words; some share a sentence."""

    def make(sizes, options, shortest=4, longest=20, **others):
        random = np.random.default_rng(0)
        lengths = random.integers(shortest, longest + 1, min(sum(sizes), 50) // 2 + 1)
        texts = [" ".join(random.choice(WORDS, length)) for length in lengths]
        rows = []
        for bag in np.repeat(np.arange(len(sizes)), sizes):
            passage = random.integers(len(texts))
            head, tail = 2 * random.choice(lengths[passage] - 1, 2, replace=False)
            spans = (head, head + random.choice([1, 3]), tail, tail + 1)
            rows.append((f"h{bag}", f"t{bag}", "train", passage, *spans))
        columns = "head tail split passage head_start head_end tail_start tail_end"
        return encode(texts, pd.DataFrame(rows, columns=columns.split()), options, **others)

    return make


@pytest.fixture
def make_reader(request):
    """A reader of three relations with random weights throughout, and its configuration."""

    def make(**settings):
        if settings.get("encoder") in PRETRAINED:
            settings["transformer"] = str(request.getfixturevalue("tiny_transformer"))
        options = ReaderOptions(**SMALL | settings)
        config = ReaderConfig.of(
            options,
            encoding_for(options),
            word_size=5,
            profile_size=3,
            levels=[("a", "b", "c"), ("a", "b", "d"), ("e", "f", "g")],
            affinity=[[1, 0.5, 0], [0, 1, 0], [0.5, 0.5, 1]],
        )
        torch.manual_seed(0)
        reader = Reader(config).eval()
        for weight in reader.parameters():
            torch.nn.init.normal_(weight, std=0.3)
        return reader, config

    return make
