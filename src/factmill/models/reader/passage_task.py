"""Learning from whole passages: an encoder reads each one once, for all the pairs in it."""

import numpy as np
import pandas as pd
from torch import Tensor

from factmill.core.segments import Floats, Ints, blocks, bounds_of, owners, ranges
from factmill.features.pairs import EncodedPairs
from factmill.kb.rules import RuleSets
from factmill.models.reader.network import Reader
from factmill.models.reader.reading import row_logits
from factmill.models.reader.task import ReaderTask
from factmill.models.tensors import tensor
from factmill.models.trainer import FEWEST_STEPS
from factmill.models.training_data import TrainingData

CONSTRAINED_BAGS = 128
"""The constraint loss compares only a step's likeliest bags, as the others add next to nothing."""
VALIDATION_TOKENS = 30_000
SALIENCE_SHARES = (0.0, 0.15, 0.3, 0.45, 0.6)
SALIENCE_DOUBT = 0.1
"""A share must raise the AP by this times itself, over the root of the number of facts."""
TELLING = 0.5
"""A passage whose facts weigh less than this is drawn that much less often."""


class PassageBags:
    """The rows of some pairs as a bag for each pair in each passage, passage by passage."""

    def __init__(self, encoded: EncodedPairs, pairs: Ints, data: TrainingData) -> None:
        rows, pair = encoded.rows(pairs), pairs.repeat(encoded.sizes(pairs))
        passage = encoded.column("passage", rows)
        order = np.argsort(passage, kind="stable")
        self.rows, pair, passage = rows[order], pair[order], passage[order]
        firsts = np.flatnonzero(np.diff([pair, passage], prepend=-1).any(axis=0))
        self.pairs, self.bounds = pair[firsts], np.append(firsts, len(rows))
        owner = pd.factorize(passage[firsts])[0]
        self.counts = np.bincount(owner)
        self.firsts = bounds_of(self.counts)[:-1]
        self.tokens = encoded.column("windows", self.rows[firsts[self.firsts]]) @ np.array(
            [-1, 1, -1, 1]
        )
        # A pair that many passages name is stated in few of them.
        self.weights = (np.bincount(self.pairs)[self.pairs] ** -0.5).astype(np.float32)
        self.facts = np.bincount(
            owner, self.weights * (np.diff(data.labels.indptr)[self.pairs] > 0)
        )
        self.completeness = np.bincount(owner, data.completeness[self.pairs]) / self.counts

    def of(self, passages: Ints) -> tuple[Ints, Ints, Ints]:
        """The bags in these `passages`, their rows, and how many rows each has."""
        bags = ranges(self.firsts[passages], self.counts[passages])
        sizes = self.bounds[bags + 1] - self.bounds[bags]
        return bags, self.rows[ranges(self.bounds[bags], sizes)], sizes

    def sample(self, chances: Floats, tokens: int, random: np.random.Generator) -> Ints:
        """Passages in random order, by their `chances`, less so where they exceed `tokens`."""
        turns = random.random(len(chances)) / chances.clip(min=1e-9)
        order = np.argsort(turns)
        kept = (turns[order] < 1) & (self.tokens[order].cumsum() <= tokens)
        kept[:1] = True
        return random.permutation(order[kept])


class PassageTask(ReaderTask):
    """Distant supervision by passage. An epoch prefers those whose facts the KB would know."""

    def __init__(
        self, network: Reader, encoded: EncodedPairs, data: TrainingData, rules: RuleSets
    ) -> None:
        super().__init__(network, encoded, data, rules)
        self.bags = bags = PassageBags(encoded, data.train, data)
        coverage, has_facts = self._coverage(), bags.facts > 0
        # Those without a fact get no more of an epoch than the others, and weigh more in return.
        idle, busy = np.bincount(has_facts, coverage * bags.tokens, 2)
        least = min(self.options.na_share, busy / idle if idle and busy else 1)
        self.rates = (bags.facts / TELLING).clip(least, 1)
        self.chances = coverage * self.rates
        self.scale = bags.tokens.sum() / len(bags.pairs) / self.options.batch_tokens
        self.checks = PassageBags(encoded, data.validation, data)

    def draw(self, random: np.random.Generator) -> list[Ints]:
        """Sample the epoch's passages, in batches of about `batch_tokens`."""
        drawn = self.bags.sample(self.chances, self.options.epoch_tokens, random)
        tokens = self.bags.tokens[drawn]
        budget = np.clip(tokens.sum() // FEWEST_STEPS, 1, self.options.batch_tokens)
        # Passages of one length go through the encoder together.
        run = owners(np.array([it.stop - it.start for it in blocks(tokens, 32 * budget)]))
        order = np.lexsort((tokens, run))
        batches = [drawn[order[it]] for it in blocks(tokens[order], budget)]
        return [batches[at] for at in random.permutation(len(batches))]

    def loss(self, examples: Ints) -> Tensor:
        """The cross-entropy of the bags in these passages, plus the weighted constraint loss."""
        bags, rows, sizes = self.bags.of(examples)
        pairs = self.bags.pairs[bags]
        logits, losses = self._losses(pairs, rows, sizes)
        weights = self.bags.weights[bags] / self.rates[examples].repeat(self.bags.counts[examples])
        likely = logits.detach().amax(dim=1).topk(min(CONSTRAINED_BAGS, len(bags))).indices
        constraint = self._constraint_loss(pairs[likely.cpu().numpy()], logits[likely])
        return (losses * tensor((self.scale * weights).astype(np.float32))).sum() + constraint

    def validate(self) -> float:
        """The average precision in some of the passages with most validation pairs.

        It leaves the reader with the share of salience that gives the highest.
        """
        checks = self.checks
        if not len(checks.pairs):
            return np.nan
        chances = checks.completeness * checks.counts / checks.tokens.clip(min=1)
        passages = checks.sample(
            chances / chances.mean().clip(min=1e-9), VALIDATION_TOKENS, np.random.default_rng(0)
        )
        bags, rows, sizes = checks.of(passages)
        pairs, logits = checks.pairs[bags], row_logits(self.network, self.encoded, rows)

        def with_share(share: float) -> float:
            self.network.salience_share.fill_(share)
            probabilities = self.network.probabilities(logits, tensor(owners(sizes)))
            return self.data.average_precision(pairs, probabilities.cpu().numpy())

        doubt = SALIENCE_DOUBT / np.sqrt(self.data.labels[pairs].sum() + 1)
        return with_share(max(SALIENCE_SHARES, key=lambda it: with_share(it) - doubt * it))

    def _coverage(self) -> Floats:
        """How much of each passage the KB would know, against the usual one with a fact."""
        bags = self.bags
        coverage = bags.completeness if self.options.unlabelled else np.ones(len(bags.counts))
        if bags.facts.any():
            coverage = (coverage / np.median(coverage[bags.facts > 0])).clip(max=1)
        # A held-out document is left with only the pairs that it shares with others.
        whole = np.bincount(self.passage)[self.passage[bags.rows[bags.bounds[bags.firsts]]]]
        left = np.add.reduceat(np.diff(bags.bounds), bags.firsts) / whole
        return np.asarray(coverage * (2 * left).clip(max=1))
