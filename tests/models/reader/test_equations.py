"""The packed forms against the papers' equations, written as loops."""

import numpy as np
import pytest
import torch

from factmill.corpus.tokens import HEAD, TAIL, UNKNOWN
from factmill.models.reader import convolution, dynamic
from factmill.models.reader.batch import Batch
from factmill.models.reader.convolution import FARTHEST
from factmill.models.reader.dynamic import Context
from factmill.models.reader.heads import RowLogits
from factmill.models.tensors import dropout

BAG = torch.tensor([0, 0, 0, 1, 2, 2])


def assert_same_values_and_gradients(fast, plain, weights):
    torch.testing.assert_close(fast, plain, atol=1e-4, rtol=1e-4)
    direction = torch.randn_like(plain)
    both = [torch.autograd.grad((it * direction).sum(), weights) for it in (fast, plain)]
    for ours, theirs in zip(*both, strict=True):
        torch.testing.assert_close(ours.to_dense(), theirs.to_dense(), atol=1e-3, rtol=1e-3)


def distance(place, start, end):
    return place - start if place < start else max(place - (end - 1), 0)


def near(distance):
    return min(max(distance, -FARTHEST), FARTHEST)


def plain_convolution(encoder, tokens, spans):
    """DNNRE's Equations 2 and 3 for one window."""
    if encoder.mask_names:
        tokens = tokens.clone()
        tokens[spans[2] : spans[3]] = TAIL
        tokens[spans[0] : spans[1]] = HEAD
    responses = []
    for place in range(len(tokens)):
        response = encoder.filters.bias
        for step in range(3):
            word = tokens[min(max(place + step - 1, 0), len(tokens) - 1)]
            far = [
                near(distance(place, *span)) + FARTHEST + step for span in (spans[:2], spans[2:])
            ]
            x = [encoder.words(word), *(encoder.positions[k, :, far[k]] for k in range(2))]
            response = response + encoder.filters.weight[:, :, step] @ torch.cat(x)
        responses.append(response)
    first, second = sorted([spans[1], spans[3]])
    cuts = [min(first, second - 1), second] if encoder.pieces == 3 else []
    pieces = torch.stack(responses).tensor_split(cuts)
    return torch.cat([piece.max(dim=0).values for piece in pieces]).tanh()


@pytest.mark.parametrize("mask_names", [False, True])
@pytest.mark.parametrize("encoder", ["cnn", "pcnn"])
@pytest.mark.parametrize("at_once", [7, 10**6])
def test_convolution(make_reader, make_bags, encoder, mask_names, at_once, monkeypatch):
    monkeypatch.setattr(convolution, "_TOKENS_IN_CACHE", at_once)
    reader, _ = make_reader(encoder=encoder, mask_names=mask_names)
    bags = make_bags([8], reader.options)
    singles = [Batch.of(bags, np.array([row]), shared=False) for row in range(8)]
    plain = [plain_convolution(reader.encoder, it.tokens, it.spans[0].tolist()) for it in singles]
    fast = reader.encoder(Batch.of(bags, np.arange(8), shared=False))
    assert_same_values_and_gradients(fast, torch.stack(plain), list(reader.encoder.parameters()))


def test_convolution_over_more_than_256_tokens(make_reader, make_bags):
    reader, _ = make_reader(encoder="cnn", max_length=1000, margin=1000)
    batch = Batch.of(make_bags([1], reader.options, 600, 700), np.arange(1), shared=False)
    assert len(batch.tokens) > 600
    # The last word's vector is long, and stands nowhere else, so it wins some of the maxima.
    batch.tokens[-3] = UNKNOWN
    batch.tokens[:-3].masked_fill_(batch.tokens[:-3] == UNKNOWN, UNKNOWN + 3)
    reader.encoder.words.weight.data[UNKNOWN] *= 5
    plain = plain_convolution(reader.encoder, batch.tokens, batch.spans[0].tolist())
    weights = [reader.encoder.words.weight]
    assert_same_values_and_gradients(reader.encoder(batch)[0], plain, weights)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.95])
def test_dropout_hides_its_share_and_keeps_the_mean(share):
    torch.manual_seed(0)
    kept = dropout(torch.ones(100_001, 9), share)
    assert (kept == 0).float().mean(dim=0).tolist() == pytest.approx([share] * 9, abs=0.01)
    assert float(kept.mean()) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("at_once", [1, 10**6])
def test_generated_weights(make_reader, at_once, monkeypatch):
    """DNNRE's Equations 4 to 7, with the whole matrix of weights built for each pair."""
    monkeypatch.setattr(dynamic, "_CELLS_IN_CACHE", at_once)
    reader, config = make_reader()
    generator = reader.classifier.generator
    sentences = torch.randn(5, reader.encoder.size)
    contexts = torch.randn(5, generator.from_context[0].in_features)
    looped = torch.tensor(config.affinity) + torch.eye(3)
    scale = torch.diag(looped.sum(dim=1) ** -0.5)
    graph = scale @ looped @ scale
    plain = []
    for sentence, context in zip(sentences, contexts, strict=True):
        rows = []
        for own, levels in zip(generator.classes, generator.levels, strict=True):
            name = torch.cat([generator.name_parts(level) for level in levels])
            rows.append(own + generator.from_context(context) + generator.from_name(name))
        hidden = (graph @ torch.stack(rows) @ generator.first_layer.weight.T).relu()
        plain.append(graph @ hidden @ generator.second_layer.weight @ sentence)
    fast = generator(sentences, Context(contexts.flip(0), torch.arange(5).flip(0)))
    assert_same_values_and_gradients(fast, torch.stack(plain), list(generator.parameters()))


@pytest.mark.parametrize("output", ["sigmoid", "softmax"])
def test_attention_runs_once_for_each_relation(make_reader, output):
    """DNNRE's Equations 8 and 9."""
    reader, _ = make_reader(output=output)
    classifier = reader.classifier.static
    sentences = torch.randn(len(BAG), reader.encoder.size, requires_grad=True)
    queries = torch.randn(classifier.out_features, reader.encoder.size, requires_grad=True)
    plain = torch.zeros(3, 3)
    for bag in range(3):
        own = sentences[bag == BAG]
        for k in range(3):
            logits = classifier((own @ queries[k]).softmax(dim=0) @ own)
            plain[bag, k] = logits[k].sigmoid() if output == "sigmoid" else logits.softmax(dim=0)[k]
    logits = classifier(sentences)
    fast = reader.probabilities(RowLogits(logits, sentences @ queries.T, logits, logits), BAG)
    assert_same_values_and_gradients(fast, plain, [sentences, queries, classifier.weight])


def test_best_sentence_gives_each_relation_its_highest_probability(make_reader, make_bags):
    reader, _ = make_reader(head="best_sentence", output="softmax")
    bags = make_bags([3, 1, 2], reader.options)
    rows = reader(Batch.of(bags, np.arange(6), shared=False))
    alone = rows.logits.softmax(dim=1)[:, :3]
    plain = torch.stack([alone[bag == BAG].max(dim=0).values for bag in range(3)])
    torch.testing.assert_close(reader.probabilities(rows, BAG), plain)


@pytest.mark.parametrize("output", ["sigmoid", "softmax"])
def test_certainty_gives_no_nan(make_reader, output):
    reader, _ = make_reader(output=output)
    logits = (torch.randn(len(BAG), 4).sign() * 1e4).requires_grad_()
    probabilities = reader.probabilities(RowLogits(*[logits] * 4), BAG)
    probabilities.sum().backward()
    assert probabilities.isfinite().all()
    assert logits.grad.isfinite().all()
