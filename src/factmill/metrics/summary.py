"""What metrics.json holds. None, which is JSON's null, means "not measurable"."""

from pydantic import BaseModel, ConfigDict

LOWER_BOUNDS = "A fact that the KB lacks counts as wrong, so these figures are lower bounds."
NOTE = f"{LOWER_BOUNDS} Only `documents` describes the delivered facts; the rest, held-out pairs."


class Record(BaseModel):
    """Immutable figures that are always strict JSON."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Curve(Record):
    """Points of a precision-recall curve, thinned for plotting, from the highest threshold down."""

    threshold: list[float]
    recall: list[float]
    precision: list[float]


class LongTail(Record):
    """Hits@K over the relations that have test facts and under `sentences` training sentences."""

    sentences: int
    relations: int
    facts: int
    hits_at: dict[int, float | None]


class RankingFigures(Record):
    """How good a ranking is, over all thresholds."""

    average_precision: float | None
    auc: float | None
    """Area under the curve up to recall 0.4, so at most 0.4."""
    precision_at: dict[int, float | None]
    mean_precision: float | None
    """Mean of `precision_at`."""
    best_micro_f1: float | None
    best_macro_f1: float | None
    long_tail: list[LongTail]
    curve: Curve


class Selection(Record):
    """How good one set of chosen facts is."""

    facts: int
    right: int
    precision: float | None
    recall: float | None
    f1: float | None


class Violations(Record):
    """Pairs of facts that cannot both hold. What has none is left out of the two mappings."""

    total: int
    hard: int
    by_rule: dict[str, int]
    by_relation: dict[str, int]


class Figures(RankingFigures):
    """The ranking, and the facts selected from it: by the threshold alone, or by decoding."""

    selected: Selection
    violations: Violations
    """Among the selected facts, and between them and the KB."""


class CalibrationBin(Record):
    """Facts of about the same probability: its mean, and the share of them that is right."""

    probability: float
    precision: float
    facts: int


class Calibration(Record):
    """Whether the probabilities over 0.1 mean what they say. Empty bins are left out."""

    error: float | None
    bins: list[CalibrationBin]


class RelationFigures(Record):
    """One relation: its ranking before decoding, and the facts that decoding accepts."""

    relation: str
    label: str
    training_sentences: int
    test_facts: int
    average_precision: float | None
    best_f1: float | None
    accepted: Selection


class Unshared(Record):
    """The figures again, without the test pairs that another supplied split has too."""

    test_pairs: int
    test_facts: int
    before_decoding: Figures
    after_decoding: Figures


class DocumentFigures(Record):
    """An estimate for the accepted facts against all that are stated, from held-out documents."""

    facts: int
    """The KB's facts in those documents, on which the estimate rests."""
    accepted: int
    precision: float
    recall: float
    f1: float


class Metrics(Record):
    """A run's figures. On held-out pairs they are of `kb_probability`, unless they say `text`."""

    note: str = NOTE
    documents: DocumentFigures | None = None
    test_pairs: int
    test_facts: int
    threshold: float
    before_decoding: Figures
    after_decoding: Figures
    text_average_precision: float | None
    text_violations: Violations
    """Among the 2,000 best facts by `text_probability`."""
    validation_average_precision: float | None
    """Only supplied files have validation pairs."""
    calibration: Calibration
    relations: list[RelationFigures]
    unseen_relations: dict[str, int]
    """Test facts of each relation that training never saw; they count as missed."""
    shared_pairs: int
    without_shared_pairs: Unshared | None
