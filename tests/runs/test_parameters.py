"""What a work folder remembers, and what a mistaken parameter says."""

import pytest

from factmill.config.presets import CONF, resolve
from factmill.core.errors import FactmillError
from factmill.runs.parameters import FolderUse, Request


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Gives parameters to one work folder, as a run that goes through does."""
    monkeypatch.chdir(tmp_path)

    def give(**params):
        request = Request.of({"workdir": tmp_path / "work"} | params)
        request.folder.write("parameters", request.remembered)
        return request

    return give


def test_paths_are_remembered_wherever_the_next_command_starts(ask, tmp_path, monkeypatch):
    (tmp_path / "bert").mkdir()
    training = {"epochs": 2, "transformer": "bert"}
    ask(corpus="docs", triples="memory://kb.tsv", training=training, force=True)
    monkeypatch.chdir("/")
    options = ask(training={"patience": 1}).options
    assert (options.corpus, options.triples) == (str(tmp_path / "docs"), "memory://kb.tsv")
    assert (options.training.epochs, options.training.patience) == (2, 1)
    assert options.training.transformer == str(tmp_path / "bert")
    assert not options.force


def test_a_new_preset_takes_effect_under_what_was_given(ask):
    ask(preset="apcnn", training={"epochs": 2})
    expected = resolve({"preset": "acnn", "training": {"epochs": 2}}).training
    assert ask(preset="acnn").options.training == expected
    assert expected.encoder == "cnn"


def test_null_takes_a_parameter_back(ask):
    ask(corpus="docs", triples="kb.tsv", reviews="r.csv", decoding={"threshold": 0.9})
    options = ask(reviews=None, decoding={"threshold": None}).options
    assert (options.reviews, options.decoding) == (None, resolve({}).decoding)


def test_inputs_never_carry_over_to_another_use_of_the_folder(ask):
    assert ask(reviews="demo.csv").kind is FolderUse.DEMO
    own = ask(corpus="docs", triples="kb.tsv").options
    assert (own.entities, own.reviews) == (None, None)
    labelled = ask(train="a", test="c")
    assert (labelled.job, labelled.options.triples) == ("benchmark", None)
    assert ask(triples="kb.tsv").job == "benchmark"
    assert ask(study="dnnre").job == "experiments"
    assert ask(model="old", corpus="docs").options.train is None
    assert ask(corpus="more").job == "predict"
    assert ask(corpus="docs", triples="kb.tsv").options.model is None


def test_new_text_is_read_with_the_models_settings(ask, tmp_path):
    ask(corpus="docs", triples="kb.tsv", alignment={"language": "de"})
    options = ask(workdir="new", model=tmp_path / "work", corpus="more").options
    assert (options.alignment.language, options.triples) == ("de", None)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"tripels": "kb.tsv"}, "no parameter `tripels`. Did you mean `triples`?"),
        ({"reveiws": None}, "Did you mean `reviews`?"),
        ({"trainig": {"epochs": 1}}, "Did you mean `training`?"),
        ({"training": {"epocs": 1}}, "Did you mean `training.epochs`?"),
        ({"threshold": 0.7}, "Did you mean `decoding.threshold`?"),
        ({"decoding": {"threshold": 7}}, "`decoding.threshold=7`: Input should be less"),
        ({"training": {"constraint": "semantic"}}, "needs output=softmax"),
        ({"preset": "dnre"}, "There is no preset `dnre`. Choose from"),
        ({"scheduler": "dask"}, "`scheduler=dask`"),
        ({"workdir": "memory://work"}, "must be a local folder"),
    ],
)
def test_a_mistake_is_named(ask, params, message):
    with pytest.raises(FactmillError) as caught:
        ask(**params)
    assert message in str(caught.value)


@pytest.mark.parametrize("preset", sorted(it.stem for it in CONF.glob("base/presets/*.yml")))
def test_every_preset_is_valid(preset):
    assert resolve({"preset": preset}).preset == preset
