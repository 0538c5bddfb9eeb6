"""Every parameter of a run, validated."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Self

from pydantic import Field, ValidationError
from pydantic_core import ErrorDetails

from factmill.candidates.options import AlignmentOptions
from factmill.core.errors import FactmillError
from factmill.core.section import Section
from factmill.datasets.inputs.options import IngestionOptions
from factmill.decoding.options import DecodingOptions
from factmill.experiments.options import ExperimentOptions
from factmill.kb.options import AffinityOptions, RuleOptions, TypingOptions
from factmill.mentions.options import MentionOptions
from factmill.models.options import TrainingOptions
from factmill.report.options import ReportingOptions


class Inputs(Section):
    """What a user brings. Each is a local path or an fsspec URL."""

    corpus: str | None = None
    """The documents: a file, folder or archive."""
    triples: str | None = None
    """The KB."""
    entities: str | None = None
    """The entities' names, aliases, types and descriptions. Without it, ids are the names."""
    relations: str | None = None
    """The relations to extract, one a line. Without it, all with enough aligned facts."""
    reviews: str | None = None
    """A person's verdicts on facts, as the report saves them."""
    rules: str | None = None
    """Rules that override the mined ones."""
    affinities: str | None = None
    """Affinities that override the derived ones."""
    vectors: str | None = None
    """Word vectors, as a word2vec or GloVe file. Without it, they are trained on the corpus."""
    train: str | None = None
    """Labelled sentences to train on, for `benchmark` and `experiments`."""
    val: str | None = None
    """Labelled sentences to validate on. Without it, they are split from `train`."""
    test: str | None = None
    """Labelled sentences to test on."""
    model: str | None = None
    """The local work folder of an earlier run, for `predict`."""
    study: str | None = None
    """The name of a built-in study, or a YAML file, for `experiments`."""


class Options(Inputs):
    """The inputs, and the settings of the run and of each stage."""

    workdir: str = "data"
    """The local folder where everything is written."""
    preset: str = "default"
    """Settings that lie under the ones given: the name of a file in conf/base/presets."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """Fixes every random choice."""
    scheduler: str | None = Field(default=None, pattern=r"^(local|(tcp|tls)://.+)$")
    """`local`, or the `tcp://` address of a Dask scheduler. Without it, this machine's cores."""
    tracking: bool = True
    """Whether MLflow records the run."""
    force: bool = False
    """Run the chosen stages even if they are up to date."""

    ingestion: IngestionOptions = IngestionOptions()
    mentions: MentionOptions = MentionOptions()
    alignment: AlignmentOptions = AlignmentOptions()
    entity_typing: TypingOptions = TypingOptions()
    rule_mining: RuleOptions = RuleOptions()
    affinity: AffinityOptions = AffinityOptions()
    training: TrainingOptions = TrainingOptions()
    decoding: DecodingOptions = DecodingOptions()
    reporting: ReportingOptions = ReportingOptions()
    experiments: ExperimentOptions = ExperimentOptions()

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> Self:
        """Validate `params`, with a line for each mistake."""
        try:
            return cls.model_validate(params)
        except ValidationError as error:
            raise FactmillError("\n".join(map(_explain, error.errors()))) from error


def flatten(params: Mapping[str, Any]) -> dict[str, Any]:
    """Nested parameters under their dotted names.

    >>> flatten({"seed": 1, "training": {"epochs": 2}})
    {'seed': 1, 'training.epochs': 2}
    """
    flat: dict[str, Any] = {}
    for name, value in params.items():
        if isinstance(value, Mapping):
            flat |= {f"{name}.{inner}": setting for inner, setting in flatten(value).items()}
        else:
            flat[name] = value
    return flat


def overlay(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """`under` with the values of `over`, section by section.

    >>> overlay({"training": {"epochs": 2, "patience": 1}}, {"training": {"epochs": 5}})
    {'training': {'epochs': 5, 'patience': 1}}
    """
    merged = dict(under)
    for name, value in over.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(name), Mapping)
        merged[name] = overlay(merged[name], value) if nested else value
    return merged


def unknown_parameter(name: str) -> str:
    """Say that `name` is no parameter, and which one may be meant.

    >>> unknown_parameter("epochs")
    'There is no parameter `epochs`. Did you mean `training.epochs`?'
    """
    known = [*Options.model_fields, *flatten(Options().model_dump())]
    elsewhere = [other for other in known if other.split(".")[-1] == name.split(".")[-1]]
    meant = elsewhere or get_close_matches(name, known, n=1)
    hint = f"Did you mean `{meant[0]}`?" if meant else "docs/pipelines.md lists them."
    return f"There is no parameter `{name}`. {hint}"


def _explain(error: ErrorDetails) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return unknown_parameter(name)
    cause = error["msg"].removeprefix("Value error, ")
    if isinstance(error["input"], Mapping):
        return f"`{name}`: {cause}."
    return f"`{name}={error['input']}`: {cause}."
