"""Transformers other than BERT, tiny and with random weights."""

import numpy as np
import pandas as pd
import pytest
import torch

from factmill.core.errors import FactmillError
from factmill.corpus.subwords import Pretrained, SubwordTokeniser
from factmill.models.options import ReaderOptions
from factmill.models.reader.batch import Batch
from factmill.models.reader.transformer import Transformer

transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

BERT = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2, "num_hidden_layers": 1}
T5 = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_heads": 2, "num_layers": 1}
MODELS = {
    "T5ForConditionalGeneration": T5,
    "T5EncoderModel": T5,
    "DistilBertForMaskedLM": {"dim": 8, "hidden_dim": 8, "n_heads": 2, "n_layers": 1},
    "RobertaModel": BERT,
}


@pytest.mark.parametrize("name", MODELS)
def test_the_published_encoder_learns_without_dropout(name, tiny_transformer, make_bags, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_transformer)
    kind = getattr(transformers, name)
    published = kind(kind.config_class(vocab_size=len(tokenizer), **MODELS[name]))
    for part in (published, tokenizer):
        part.save_pretrained(tmp_path)
    encoder = Transformer(Pretrained.of(str(tmp_path), 128).config)
    encoder.start_from(str(tmp_path))
    assert torch.equal(
        *(it.get_input_embeddings().weight for it in (encoder.pretrained, published))
    )

    bags = make_bags([3, 2], ReaderOptions(), transformer=tmp_path)
    batch = Batch.of(bags, np.arange(5), shared=True)
    learning = encoder.train()(batch)
    torch.testing.assert_close(learning, encoder.eval()(batch))
    learning.sum().backward()
    assert any(it.grad is not None and it.grad.any() for it in encoder.pretrained.parameters())


@pytest.mark.parametrize(("layers", "kept"), [(1, 1), (2, 2), (5, 2), (None, 2)])
def test_only_the_first_layers_are_kept(tiny_transformer, layers, kept):
    encoder = Transformer(Pretrained.of(str(tiny_transformer), 128, layers).config)
    encoder.start_from(str(tiny_transformer))
    tokens = torch.tensor([[2, 5, 6, 3]])
    whole = transformers.AutoModel.from_pretrained(tiny_transformer)
    expected = whole(tokens, output_hidden_states=True).hidden_states[kept]
    torch.testing.assert_close(encoder.pretrained(tokens)[0], expected)


def test_fewer_buckets_change_nothing_within_32_tokens(tiny_transformer, tmp_path):
    relative = {"relative_attention": True, "position_buckets": 256, "pos_att_type": ["p2c", "c2p"]}
    config = transformers.DebertaV2Config(vocab_size=15, initializer_range=1.0, **BERT | relative)
    published = transformers.DebertaV2Model(config).eval()
    for part in (published, transformers.AutoTokenizer.from_pretrained(tiny_transformer)):
        part.save_pretrained(tmp_path)
    encoder = Transformer(Pretrained.of(str(tmp_path), 128).config)
    encoder.start_from(str(tmp_path))
    assert len(encoder.pretrained.encoder.rel_embeddings.weight) == 128
    tokens = torch.randint(15, (2, 33))
    torch.testing.assert_close(encoder.pretrained(tokens)[0], published(tokens)[0])


def test_windows_longer_than_a_transformer_reads_are_refused(tiny_transformer):
    with pytest.raises(FactmillError, match="reads 510 tokens at most"):
        Pretrained.of(str(tiny_transformer), 511)


@pytest.mark.parametrize("trim_offsets", [True, False], ids=["roberta", "gpt2"])
def test_a_span_has_every_byte_of_its_name(trim_offsets):
    """These tokenizers cut a rare character into bytes, and may join the first to a space."""
    tokenizer = tokenizers.ByteLevelBPETokenizer(trim_offsets=trim_offsets)
    tokenizer.train_from_iterator(["to 城 or 地 in 南"], min_frequency=1, show_progress=False)
    tokenise = SubwordTokeniser(tokenizer.to_str())
    texts = ["北京 is old", "to 北京 or Ulm", "在北京的"]
    tokens = tokenise(pd.Series(texts))
    starts = np.array([text.index("北京") for text in texts])
    spans = tokens.spans(np.arange(3), np.stack([starts, starts + 2], axis=1))
    for ids, span in zip(np.split(tokens.ids, tokens.lengths.cumsum()[:-1]), spans, strict=True):
        assert tokenizer.decode(ids[slice(*span)].tolist()).strip() == "北京"
