"""The reader: an encoder and a bag head, put together as the settings say."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from factmill.core.segments import Floats
from factmill.corpus.tokens import EDGE, SPECIAL_WORDS
from factmill.features.text import LONGEST_NAME
from factmill.models.config import ReaderConfig
from factmill.models.reader.batch import Batch
from factmill.models.reader.convolution import Convolution, PiecewiseConvolution
from factmill.models.reader.dynamic import (
    EMBEDDING_SIZE,
    ClassWeights,
    Context,
    Generator,
    two_layers,
)
from factmill.models.reader.heads import HEADS, RowLogits, softmax_under_each_class, sum_by_bag
from factmill.models.reader.passage import PassageEncoder
from factmill.models.reader.salience import Salience
from factmill.models.reader.transformer import PretrainedEncoder, Transformer
from factmill.models.tensors import dropout, hide_some


def _word_table(config: ReaderConfig) -> tuple[int, int]:
    """The shape of a table with a vector for every token."""
    return len(SPECIAL_WORDS) + config.words, config.word_size


ENCODERS: dict[str, Callable[[ReaderConfig], Convolution | PretrainedEncoder]] = {
    "cnn": lambda config: Convolution(*_word_table(config), config.options),
    "pcnn": lambda config: PiecewiseConvolution(*_word_table(config), config.options),
    "transformer": lambda config: Transformer(str(config.transformer)),
    "passage": lambda config: PassageEncoder(str(config.transformer), config.mention_types),
}


class Reader(nn.Module):
    """Scores sentences for C classes: the R relations, then NA if the output is a softmax."""

    salience_share: Tensor
    """The weight of the salience's logits beside the others, which validation sets."""

    def __init__(self, config: ReaderConfig) -> None:
        super().__init__()
        self.options = options = config.options
        self.relations = len(config.levels)
        self.encoder = ENCODERS[options.encoder](config)
        self.types = nn.EmbeddingBag(config.types + 1, EMBEDDING_SIZE, padding_idx=0)
        self.names = None
        if options.mask_names and not config.transformer:
            self.names = nn.EmbeddingBag(*_word_table(config), sparse=True, padding_idx=EDGE)
        name_size = config.word_size if self.names else 0
        context_size = 2 * (EMBEDDING_SIZE + name_size + config.profile_size * options.profiles)
        affinity, levels = _classes(config)

        def weights(*, dynamic: bool) -> ClassWeights:
            size, width = self.encoder.size, options.generator_size
            generator = Generator(size, context_size, width, affinity, levels) if dynamic else None
            return ClassWeights(size, len(levels), generator)

        self.classifier = weights(dynamic=options.dynamic_classifier)
        attends = options.head == "attention"
        self.attention = weights(dynamic=options.dynamic_attention) if attends else None
        judges_wording = options.wording and options.output == "sigmoid"
        self.wording = weights(dynamic=False) if judges_wording else None
        self.bias = two_layers(context_size, 256, len(levels)) if options.entity_bias else None
        self.salience = None
        if config.mention_types and options.output == "sigmoid":
            self.salience = Salience(config.mention_types, len(levels))
        self.register_buffer("salience_share", torch.zeros(()), persistent=bool(self.salience))

    @property
    def shares_windows(self) -> bool:
        """Whether the encoder reads a passage once for all the pairs in it."""
        return self.encoder.shares_windows

    @torch.no_grad()
    def start_from(self, vectors: Floats, base_rates: Floats) -> None:
        """Begin with pretrained weights, and with each relation as likely as it is common."""
        if isinstance(self.encoder, PretrainedEncoder):
            self.encoder.start_from(self.options.transformer)
        else:
            words = self.encoder.words.weight
            words[len(SPECIAL_WORDS) :] = torch.tensor(vectors / (vectors.std() or 1))
            words.mul_(0.5)
            if self.names:
                self.names.weight.copy_(words)
        outputs = [it.static for it in (self.classifier, self.wording) if it]
        for layer in outputs + ([self.salience.output] if self.salience else []):
            layer.bias[: self.relations] = torch.from_numpy(np.log(base_rates))

    def forward(self, batch: Batch) -> RowLogits:
        """What each row's sentence says of its pair."""
        sentences = self.encoder(batch)
        context = self._context(batch)
        dropped = dropout(sentences, self.options.dropout) if self.training else sentences
        logits = self.classifier(dropped, context)
        if self.bias:
            logits = logits + context.through(self.bias)
        if self.attention:
            attention = self.attention(sentences, context)
        else:
            attention = logits if self.options.output == "sigmoid" else logits.log_softmax(dim=1)
        wording = self.wording(dropped, context) if self.wording else logits
        salience = self.salience(batch).float() if self.salience else logits
        return RowLogits(logits, attention, wording, salience)

    def weigh(self, attention: Tensor, bag: Tensor) -> Tensor:
        """How much each sentence counts in its bag, for each column of `attention`."""
        return HEADS[self.options.head](attention, bag)

    def probabilities(self, row_logits: RowLogits, bag: Tensor) -> Tensor:
        """[B, R]: each relation's probability, with the bag weighed once for each."""
        weights = self.weigh(row_logits.attention, bag)
        if self.options.output == "sigmoid":
            logits = row_logits.logits.lerp(row_logits.salience, self.salience_share)
            return sum_by_bag(weights * logits, bag).sigmoid()
        return softmax_under_each_class(weights, row_logits.logits, bag)[:, : self.relations]

    def support(self, row_logits: RowLogits) -> Tensor:
        """[N, R]: each relation's probability from one sentence's wording."""
        if self.options.output == "sigmoid":
            return row_logits.wording.lerp(row_logits.salience, self.salience_share).sigmoid()
        return row_logits.wording.softmax(dim=1)[:, : self.relations]

    def _context(self, batch: Batch) -> Context:
        """The head's mean type vector, profile and masked name, then the tail's."""
        identity = [batch.profiles] if self.options.profiles else []
        if self.names:
            starts, ends = batch.names.reshape(-1, 2, 1).unbind(dim=1)
            places = starts + torch.arange(LONGEST_NAME, device=starts.device)
            words = batch.tokens[places.minimum(ends - 1)].masked_fill(places >= ends, EDGE)
            identity.append(self.names(words).unflatten(0, (-1, 2)))
        if self.training:
            identity = [hide_some(part, self.options.name_dropout) for part in identity]
        types = self.types(batch.types.flatten(0, 1)).unflatten(0, (-1, 2))
        return Context(torch.cat([types, *identity], dim=2).flatten(1), batch.pair)


def _classes(config: ReaderConfig) -> tuple[Tensor, Tensor]:
    """The classes' affinity [C, C] and numbered name parts [C, 3], blank where switched off."""
    options, relations = config.options, len(config.levels)
    names = config.levels + [("NA",) * 3] * (options.output == "softmax")
    affinity = torch.eye(len(names))
    if options.affinity:
        affinity[:relations, :relations] = torch.tensor(config.affinity)
    levels = torch.from_numpy(np.unique(names, return_inverse=True)[1]).view(-1, 3)
    return affinity, levels * options.relation_names
