"""The settings of the training stage."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from factmill.core.section import Section

Share = Annotated[float, Field(ge=0, lt=1)]
PRETRAINED = ("transformer", "passage")
"""The encoders that start from a model on the hub."""


class Schedule(Section):
    """How long and how fast a network learns."""

    epochs: PositiveInt = 6
    """The most passes over the training pairs."""
    patience: PositiveInt = 3
    """Training stops after this many epochs without gain on the validation pairs."""
    batch_size: PositiveInt = 160
    """Bags in a step; fewer where an epoch would otherwise be very short."""
    optimizer: Literal["adam", "adadelta"] = "adam"
    """The optimizer of all weights but the word vectors."""
    learning_rate: PositiveFloat = 0.002
    """The optimizer's highest rate."""
    pretrained_rate: PositiveFloat = 0.0001
    """The highest rate of a transformer's own weights."""
    word_rate: PositiveFloat = 0.05
    """The highest rate of the word vectors, which learn by sparse Adagrad."""
    weight_decay: NonNegativeFloat = 0.01
    """The strength of L2 regularisation."""
    anneal: bool = True
    """Whether the rates warm up, then fall to zero by the last epoch."""
    average: bool = False
    """Whether an epoch is judged, and kept, as the mean of the weights after each of its steps."""
    largest_gradient: PositiveFloat | None = None
    """A step's gradient is scaled down to this length."""


class ReaderOptions(Schedule):
    """A reader's parts, its losses and what it sees in an epoch."""

    encoder: Literal["cnn", "pcnn", "transformer", "passage"] = "pcnn"
    """What turns two mentions into a vector. `passage` is a transformer that sees all mentions."""
    transformer: str = "sentence-transformers/all-MiniLM-L6-v2"
    """The Hugging Face name or the folder of the pretrained encoder."""
    layers: PositiveInt | None = None
    """Only so many of the transformer's first layers are kept. Without a number, all are."""
    word_size: PositiveInt = 50
    """The length of word vectors that are trained on the corpus."""
    filters: PositiveInt = 230
    """The number of convolution filters."""
    max_length: Annotated[int, Field(ge=16, le=4096)] = 128
    """A longer passage is cut to this many tokens, around both names."""
    margin: PositiveInt = 12
    """The most tokens that are read before the first name and after the second."""
    mask_names: bool = True
    """Whether the encoder reads placeholders, and the two names go in beside the types."""
    profiles: bool = True
    """Whether the two entities' profiles go in beside their types."""
    name_dropout: Share = 0.3
    """How often training hides a name or a profile, so that the reader cannot lean on it."""
    dropout: Share = 0.3
    """The share of a sentence vector that training hides."""

    head: Literal["attention", "best_sentence", "soft_best"] = "attention"
    """How a bag's sentences become one score."""
    output: Literal["sigmoid", "softmax"] = "sigmoid"
    """A probability for each relation, or one distribution over the relations and NA."""
    wording: bool = True
    """Whether evidence is judged by a second classifier, which sees no names and no types."""
    dynamic_attention: bool = True
    """Whether DNNRE's generator makes the attention's weights."""
    dynamic_classifier: bool = True
    """Whether DNNRE's generator makes the classifier's weights."""
    generator_size: PositiveInt = 32
    """The width of a generator's graph layers."""
    entity_bias: bool = True
    """Whether the types and the profiles also move each relation's score directly."""
    types: bool = True
    """Whether entity types are used."""
    relation_names: bool = True
    """Whether the generators see the three levels of each relation's name."""
    affinity: bool = True
    """Whether the generators pass weights between related relations."""

    constraint: Literal["none", "coherent", "semantic", "forbidden"] = "forbidden"
    """The constraint loss: `forbidden` for sigmoids, the paper's two for softmax."""
    constraint_weight: NonNegativeFloat = 30.0
    """The weight of the constraint loss beside the mean cross-entropy."""

    na_share: Annotated[float, Field(gt=0, le=1)] = 0.35
    """The share of the pairs without a fact that an epoch samples."""
    bag_size: PositiveInt = 8
    """The most sentences that an epoch samples from one bag."""
    grouping: Literal["pair", "entity", "sentence", "passage"] = "entity"
    """What the bags of a batch tend to share. With `passage`, one reader learns whole passages."""
    batch_tokens: PositiveInt = 600
    """With `grouping=passage`, the tokens in a step."""
    epoch_tokens: PositiveInt = 300_000
    """With `grouping=passage`, the most tokens in an epoch."""
    label_frequency: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the stated facts that training expects to have labels in covered documents."""
    unlabelled: bool = True
    """Whether a fact that the KB lacks counts as false only as far as the KB would know."""
    validation_pairs: PositiveInt = 10_000
    """The most pairs that are scored after each epoch."""

    @property
    def is_cross_fitted(self) -> bool:
        """Whether each fold has a reader. One of passages is too slow to train three times."""
        return self.grouping != "passage"

    @model_validator(mode="after")
    def _constraint_suits_output(self) -> Self:
        needed = "sigmoid" if self.constraint == "forbidden" else "softmax"
        if self.constraint != "none" and self.output != needed:
            raise ValueError(f"constraint={self.constraint} needs output={needed}")
        return self


class TrainingOptions(ReaderOptions):
    """The reader's settings, and those of what is built around it."""

    prior: bool = True
    """Whether a second network scores each pair from the graph around it."""
    prior_epochs: PositiveInt = 8
    """The most passes of the prior over the training pairs."""
    combiner: bool = True
    """Whether a calibrated combiner gives the probability; if not, the reader's stands."""
    calibration_pairs: PositiveInt = 150_000
    """The most pairs that the combiner is fitted on."""

    def reader(self) -> ReaderOptions:
        """The reader's settings alone."""
        return ReaderOptions(**self.model_dump(include=set(ReaderOptions.model_fields)))
