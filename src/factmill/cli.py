"""`kedro run` and the `factmill` command: Kedro's options, with short errors."""

import re
from collections.abc import Mapping, Sequence
from typing import IO, Any

import click
import yaml
from kedro.framework.cli.project import run as kedro_run
from kedro.framework.cli.utils import CONTEXT_SETTINGS
from kedro.framework.project import settings
from kedro.runner import AbstractRunner
from kedro.utils import load_obj

from factmill.config.options import overlay
from factmill.core.errors import FactmillError
from factmill.runs.failures import explain

_HELP = """Find the facts that a knowledge base is missing in a pile of documents.

\b
The demo, into data/:
  factmill
Your own documents and KB:
  factmill --params corpus=docs/,triples=kb.tsv,entities=entities.tsv,workdir=work
Change a setting, or add reviews; only what that affects runs again:
  factmill --params workdir=work,decoding.threshold=0.7,reviews=reviews.csv
One stage, even if it is up to date:
  factmill --pipeline rule_mining --params workdir=work,force=true
New documents, with a trained model:
  factmill --pipeline predict --params model=work,corpus=new_docs/,workdir=work2
A model, or a whole study, on labelled sentences:
  factmill --pipeline benchmark --params train=a.jsonl,test=c.jsonl,preset=dnnre,workdir=w
  factmill --pipeline experiments --params study=dnnre,train=a.jsonl,test=c.jsonl,workdir=w

The results are in WORKDIR/08_reporting: open report.html.
"""

_BEFORE_NEXT_PARAMETER = re.compile(r",(?=\s*[\w.-]+\s*=)")


class _Repeatable(click.Option):
    """An option that may be repeated, and that a `--config` file may give as a single value."""

    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        values = [value] if isinstance(value, str | Mapping) else value
        return super().type_cast_value(ctx, values)


def parse_params(text: str) -> dict[str, Any]:
    """Nested parameters from `name=value` pairs.

    Values stay text until they are validated, so that `no` can be a language and `007` a folder.

    >>> parse_params("workdir=007,ingestion.language=no,corpus=a,b.txt,reviews=null")
    {'workdir': '007', 'ingestion': {'language': 'no'}, 'corpus': 'a,b.txt', 'reviews': None}
    """
    params: dict[str, Any] = {}
    for item in filter(None, _BEFORE_NEXT_PARAMETER.split(text.strip(", "))):
        name, equals, value = (part.strip() for part in item.partition("="))
        if not (name and equals):
            raise click.BadParameter(f"`{item}` is not name=value.", param_hint="--params")
        setting = _value(value)
        for key in reversed(name.split(".")):
            setting = {key: setting}
        params = overlay(params, setting)
    return params


def _value(text: str) -> Any:
    if re.fullmatch(r"\[[\w\s.,+-]*\]", text):
        return yaml.safe_load(text)
    return None if text in {"", "null"} else text.strip("'\"")


def _read_config(context: click.Context, _: click.Parameter, file: IO[bytes] | None) -> None:
    """Take defaults from the `run` section of a file, whichever name the command goes by."""
    if file is None:
        return
    try:
        section = dict(yaml.safe_load(file)["run"])
    except (yaml.YAMLError, KeyError, TypeError, ValueError):
        raise click.BadParameter("It must be YAML with a `run` section.") from None
    if "pipeline" in section:
        section["pipelines"] = section.pop("pipeline")
    if unknown := sorted(section.keys() - {option.name for option in context.command.params}):
        raise click.BadParameter(f"There is no option `{unknown[0]}`.")
    context.default_map = section


def _runner(name: str | None, is_async: bool, arguments: dict[str, Any]) -> AbstractRunner | None:
    """The runner that was asked for, if any: Kedro's own command cannot tell it from a default."""
    arguments = arguments | {"is_async": True} if is_async else arguments
    if name is None:
        if arguments:
            click.echo("--async and --runner-params have no effect without --runner.", err=True)
        return None
    try:
        kind = load_obj(name, "kedro.runner")
    except (AttributeError, ImportError, ValueError):
        kind = None
    if not (isinstance(kind, type) and issubclass(kind, AbstractRunner)):
        raise FactmillError(
            f"There is no runner `{name}`. Choose SequentialRunner, ThreadRunner or "
            "ParallelRunner, or give a runner's dotted path."
        )
    try:
        return kind(**arguments)
    except (TypeError, ValueError) as error:
        raise FactmillError(
            f"--runner {name} cannot start with --runner-params: {error}."
        ) from None


def _run(
    pipelines: Sequence[str],
    params: Sequence[str | dict[str, Any]],
    env: str | None,
    conf_source: str | None,
    runner: str | None,
    is_async: bool,
    runner_params: dict[str, Any],
    **filters: Any,
) -> None:
    names = [name.strip() for text in pipelines for name in text.split(",") if name.strip()]
    given: dict[str, Any] = {}
    for some in params:
        given = overlay(given, parse_params(some) if isinstance(some, str) else some)
    try:
        chosen = _runner(runner, is_async, runner_params)
        create = settings.SESSION_CLASS.create
        with create(env=env, conf_source=conf_source, runtime_params=given) as session:
            session.run(pipeline_names=names, runner=chosen, **filters)
    except Exception as error:
        if message := explain(error):
            raise click.ClickException(message) from error
        raise


_OPTIONS: list[click.Parameter] = [
    _Repeatable(
        ["--params"],
        multiple=True,
        type=click.UNPROCESSED,
        metavar="NAME=VALUE,...",
        help="Inputs and settings. The work folder remembers them; NAME=null takes one back.",
    ),
    _Repeatable(
        ["--pipeline", "--pipelines", "-p", "pipelines"],
        multiple=True,
        metavar="NAME,...",
        help="The stages or the job to run. Without it, the work folder's whole job.",
    ),
    click.Option(
        ["--config", "-c"],
        type=click.File("rb"),
        is_eager=True,
        expose_value=False,
        callback=_read_config,
        help="A YAML file whose `run` section gives these options.",
    ),
]
_REPLACED = {"params", "pipeline", "pipelines", "config"}
_OPTIONS += [option for option in kedro_run.params if option.name not in _REPLACED]

run = click.Command("run", CONTEXT_SETTINGS, _run, _OPTIONS, help=_HELP)
cli = click.Group("factmill", [run], context_settings=CONTEXT_SETTINGS)
