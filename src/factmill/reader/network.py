"""The reader: an encoder and a bag head, put together as the settings say."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from factmill.reader.bags import LONGEST_NAME, Batch, Tokeniser
from factmill.reader.convolution import Convolution, PiecewiseConvolution
from factmill.reader.dynamic import EMBEDDING_SIZE, ClassWeights, Generator, two_layers
from factmill.reader.heads import HEADS, Votes, softmax_under_each_class, sum_by_bag
from factmill.reader.options import ReaderOptions
from factmill.reader.transformer import Pretrained, SubwordTokeniser, Transformer
from factmill.section import Section
from factmill.segments import Floats
from factmill.text.tokens import EDGE, SPECIAL_WORDS, WordTokeniser


class Lexicon(Section):
    """The words, types and relations that a reader's numbers stand for."""

    words: list[str]
    word_size: int
    profile_size: int
    pretrained: Pretrained | None
    types: list[str]
    levels: list[tuple[str, str, str]]
    """The three parts of each relation's name."""
    affinity: list[list[float]]

    @property
    def word_table(self) -> tuple[int, int]:
        """The shape of a table with a vector for every token."""
        return len(SPECIAL_WORDS) + len(self.words), self.word_size

    def tokeniser(self) -> Tokeniser:
        """What numbers the tokens for this reader."""
        return SubwordTokeniser(self.pretrained) if self.pretrained else WordTokeniser(self.words)


def _transformer(lexicon: Lexicon, _options: ReaderOptions) -> Transformer:
    assert lexicon.pretrained is not None
    return Transformer(lexicon.pretrained)


ENCODERS: dict[str, Callable[[Lexicon, ReaderOptions], Convolution | Transformer]] = {
    "cnn": lambda lexicon, options: Convolution(*lexicon.word_table, options),
    "pcnn": lambda lexicon, options: PiecewiseConvolution(*lexicon.word_table, options),
    "transformer": _transformer,
}


def dropout(values: Tensor, share: float) -> Tensor:
    """Dropout that spends one random byte on a value, since a CPU draws slowly."""
    dropped, count = int(share * 256), values.numel()
    draws = values.new_empty(count // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    luck = draws.view(torch.uint8)[:count].view(values.shape).to(values.dtype)
    return values * luck.ge_(dropped).mul_(256 / (256 - dropped))


def hide_some(vectors: Tensor, share: float) -> Tensor:
    """Entities' vectors [N, 2, any] with a `share` of them blank, as those of new entities are."""
    return vectors * (torch.rand_like(vectors[..., :1]) >= share)


class Reader(nn.Module):
    """Scores sentences for C classes: the R relations, then NA if the output is a softmax."""

    def __init__(self, lexicon: Lexicon, options: ReaderOptions) -> None:
        super().__init__()
        self.options = options
        self.relations = len(lexicon.levels)
        self.encoder = ENCODERS[options.encoder](lexicon, options)
        self.types = nn.EmbeddingBag(len(lexicon.types) + 1, EMBEDDING_SIZE, padding_idx=0)
        self.names = None
        if options.mask_names and not lexicon.pretrained:
            self.names = nn.EmbeddingBag(*lexicon.word_table, sparse=True, padding_idx=EDGE)
        name_size = lexicon.word_size if self.names else 0
        context_size = 2 * (EMBEDDING_SIZE + name_size + lexicon.profile_size * options.profiles)
        affinity, levels = _classes(lexicon, options)

        def weights(*, dynamic: bool) -> ClassWeights:
            size, width = self.encoder.size, options.generator_size
            generator = Generator(size, context_size, width, affinity, levels) if dynamic else None
            return ClassWeights(size, len(levels), generator)

        self.classifier = weights(dynamic=options.dynamic_classifier)
        attends = options.head == "attention"
        self.attention = weights(dynamic=options.dynamic_attention) if attends else None
        self.wording = weights(dynamic=False) if options.output == "sigmoid" else None
        self.bias = two_layers(context_size, 256, len(levels)) if options.entity_bias else None

    @torch.no_grad()
    def start_from(self, vectors: Floats, base_rates: Floats) -> None:
        """Begin with pretrained weights, and with each relation as likely as it is common."""
        if isinstance(self.encoder, Transformer):
            self.encoder.start_from(self.options.transformer)
        else:
            words = self.encoder.words.weight
            words[len(SPECIAL_WORDS) :] = torch.tensor(vectors / (vectors.std() or 1))
            words.mul_(0.5)
            if self.names:
                self.names.weight.copy_(words)
        for layer in filter(None, (self.classifier, self.wording)):
            layer.static.bias[: self.relations] = torch.from_numpy(np.log(base_rates))

    def forward(self, batch: Batch) -> Votes:
        """What each row's sentence says of its pair."""
        sentences = self.encoder(batch)
        context = self._context(batch)
        dropped = dropout(sentences, self.options.dropout) if self.training else sentences
        logits = self.classifier(dropped, context)
        if self.bias:
            logits = logits + self.bias(context)
        if self.attention:
            attention = self.attention(sentences, context)
        else:
            attention = logits if self.wording else logits.log_softmax(dim=1)
        wording = self.wording(dropped, context) if self.wording else logits
        return Votes(logits, attention, wording)

    def weigh(self, attention: Tensor, bag: Tensor) -> Tensor:
        """How much each sentence counts in its bag, for each column of `attention`."""
        return HEADS[self.options.head](attention, bag)

    def probabilities(self, votes: Votes, bag: Tensor) -> Tensor:
        """[B, R]: each relation's probability, with the bag weighed once for each."""
        weights = self.weigh(votes.attention, bag)
        if self.options.output == "sigmoid":
            return sum_by_bag(weights * votes.logits, bag).sigmoid()
        return softmax_under_each_class(weights, votes.logits, bag)[:, : self.relations]

    def support(self, votes: Votes) -> Tensor:
        """[N, R]: each relation's probability from one sentence's wording."""
        if self.options.output == "sigmoid":
            return votes.wording.sigmoid()
        return votes.wording.softmax(dim=1)[:, : self.relations]

    def _context(self, batch: Batch) -> Tensor:
        """[N, any]: the head's mean type vector, profile and masked name, then the tail's."""
        identity = [batch.profiles] if self.options.profiles else []
        if self.names:
            starts, ends = batch.spans.reshape(-1, 2, 1).unbind(dim=1)
            places = starts + torch.arange(LONGEST_NAME, device=starts.device)
            words = batch.tokens[places.minimum(ends - 1)].masked_fill(places >= ends, EDGE)
            identity.append(self.names(words).unflatten(0, (-1, 2)))
        if self.training:
            identity = [hide_some(part, self.options.name_dropout) for part in identity]
        types = self.types(batch.types.flatten(0, 1)).unflatten(0, (-1, 2))
        return torch.cat([types, *identity], dim=2).flatten(1)


def _classes(lexicon: Lexicon, options: ReaderOptions) -> tuple[Tensor, Tensor]:
    """The classes' affinity [C, C] and numbered name parts [C, 3], blank where switched off."""
    relations = len(lexicon.levels)
    names = lexicon.levels + [("NA",) * 3] * (options.output == "softmax")
    affinity = torch.eye(len(names))
    if options.affinity:
        affinity[:relations, :relations] = torch.tensor(lexicon.affinity)
    levels = torch.from_numpy(np.unique(names, return_inverse=True)[1]).view(-1, 3)
    return affinity, levels * options.relation_names
