"""Each loss against its equations, written as literal loops."""

from itertools import permutations, product

import numpy as np
import pytest
import torch

from factmill.kb.rules import RuleSets
from factmill.models.reader.constraints import CONSTRAINTS

R = 4
NA = R
# Shared heads and tails, a chain, both directions of a pair, a pair twice, and a bag on its own.
HEADS = torch.tensor([0, 0, 3, 1, 2, 0, 7])
TAILS = torch.tensor([1, 2, 1, 0, 4, 1, 8])


def random_rules(seed, share=0.5):
    random = np.random.default_rng(seed)
    head, tail, chain = random.random((3, R, R)) < share
    many_heads, many_tails, both_ways = random.random((3, R)) < share
    return RuleSets(
        shared_head=head & head.T,
        shared_tail=tail & tail.T,
        head_is_tail=chain,
        many_heads=many_heads,
        many_tails=many_tails,
        both_ways=both_ways,
    )


def random_logits(name, seed, scale=3.0):
    shape = (len(HEADS), R if name == "forbidden" else R + 1)
    return torch.tensor(np.random.default_rng(seed).normal(0, scale, shape), requires_grad=True)


def cases():
    """Every (rule set, m, n) whose indicator is 1."""
    for m, n in permutations(range(len(HEADS)), 2):
        same_head, same_tail = HEADS[m] == HEADS[n], TAILS[m] == TAILS[n]
        applies = {
            "shared_head": m < n and same_head,
            "shared_tail": m < n and same_tail,
            "head_is_tail": HEADS[m] == TAILS[n],
            "many_heads": m < n and same_tail and not same_head,
            "many_tails": m < n and same_head and not same_tail,
        }
        yield from ((kind, m, n) for kind, yes in applies.items() if yes)


def members(rules, kind):
    """The positive rules of a set, as pairs of classes."""
    allowed = getattr(rules, kind)
    if allowed.ndim == 1:
        return [(i, i) for i in range(R + 1) if i == NA or allowed[i]]
    return [
        (i, j)
        for i, j in product(range(R + 1), repeat=2)
        if NA in (i, j) or allowed[i, j] or (i == j and kind != "head_is_tail")
    ]


def coherent(rules, logits):
    p = logits.softmax(-1)
    return sum(
        -sum(p[m, i] * p[n, j] for i, j in members(rules, kind)).log() for kind, m, n in cases()
    )


def semantic(rules, logits):
    p, loss = logits.softmax(-1), 0
    for kind, m, n in cases():
        q = p[m] * p[n] if kind.startswith("many") else p[m] + p[n] - p[m] * p[n]
        scores = [
            torch.stack([q[i] if i in rule else 1 - q[i] for i in range(R + 1)]).prod()
            for rule in {frozenset(rule) for rule in members(rules, kind)}
        ]
        loss -= sum(scores).log()
    return loss


def forbidden(rules, logits):
    p, loss, active = logits.sigmoid(), 0, set()
    for kind, m, n in cases():
        if HEADS[m] == HEADS[n] and TAILS[m] == TAILS[n]:
            continue
        active.add(frozenset((m, n)))
        for i, j in product(range(R), repeat=2):
            if (i == j or not kind.startswith("many")) and (i, j) not in members(rules, kind):
                loss -= (1 - p[m, i] * p[n, j]).log()
        if m < n and kind == "head_is_tail" and TAILS[m] == HEADS[n]:
            loss -= (1 - p[m] * p[n])[~rules.both_ways].log().sum()
    return loss / len(active)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("loop", "tolerance"), [(coherent, 1e-7), (semantic, 1e-7), (forbidden, 3e-3)]
)
def test_values_and_gradients_equal_the_loop(loop, tolerance, seed):
    rules, logits = random_rules(seed), random_logits(loop.__name__, seed)
    found, expected = CONSTRAINTS[loop.__name__](rules)(logits, HEADS, TAILS), loop(rules, logits)

    torch.testing.assert_close(found, expected, rtol=tolerance, atol=0)
    gradients = [torch.autograd.grad(loss, logits) for loss in (found, expected)]
    torch.testing.assert_close(*gradients, rtol=tolerance, atol=1e-9)


def test_forbidden_is_exact_among_likely_facts():
    rules, logits = random_rules(0), random_logits("forbidden", 0).abs()
    found = CONSTRAINTS["forbidden"](rules)(logits, HEADS, TAILS)
    torch.testing.assert_close(found, forbidden(rules, logits))


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_single_precision_stays_accurate_for_confident_bags(name):
    loss, logits = CONSTRAINTS[name](random_rules(1)), random_logits(name, 1, scale=12.0)
    with torch.autocast("cpu", torch.bfloat16):
        single = loss(logits.float(), HEADS, TAILS)
    double = loss(logits, HEADS, TAILS)

    torch.testing.assert_close(single, double.float(), rtol=1e-4, atol=1e-4)
    gradients = [torch.autograd.grad(value, logits) for value in (single, double)]
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("low", [-1e4, -torch.inf])
@pytest.mark.parametrize("share", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("name", CONSTRAINTS)
def test_probabilities_0_and_1_give_finite_values_and_gradients(name, share, low):
    for seed in range(5):
        drawn = random_logits(name, seed)
        logits = torch.where(drawn == drawn.amax(-1, keepdim=True), 1e4, low).requires_grad_()
        loss = CONSTRAINTS[name](random_rules(seed, share))(logits, HEADS, TAILS)
        loss.backward()
        assert loss.isfinite()
        assert logits.grad.isfinite().all()


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_bags_that_share_nothing_cost_nothing(name):
    logits, heads = random_logits(name, 0), torch.arange(len(HEADS))
    loss = CONSTRAINTS[name](random_rules(0))(logits, heads, heads + 100)
    loss.backward()
    assert loss == 0
    assert not logits.grad.any()


@pytest.mark.parametrize("name", ["coherent", "semantic"])
def test_type_sets_allow_na_beside_any_fact(name):
    loss = CONSTRAINTS[name](random_rules(0, share=0.0))

    def chain(*classes):
        logits = 25.0 * torch.eye(R + 1)[list(classes)]
        return loss(logits, torch.tensor([0, 1]), torch.tensor([1, 2])).item()

    assert [chain(NA, 0), chain(0, NA), chain(NA, NA)] == pytest.approx([0, 0, 0], abs=1e-4)
    assert chain(0, 1) > 20


def test_forbidden_tells_a_single_valued_relation_twice_from_two_relations():
    everything, nothing = np.ones((2, 2), bool), np.zeros(2, bool)
    rules = RuleSets(everything, everything, everything, nothing, nothing, both_ways=nothing)

    def shared_head(*relations):
        logits = 40.0 * torch.eye(2)[list(relations)] - 20
        return CONSTRAINTS["forbidden"](rules)(logits, torch.tensor([0, 0]), torch.tensor([1, 2]))

    assert shared_head(0, 1) < 1e-6
    assert shared_head(0, 0) > 15
