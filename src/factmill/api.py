"""Finding facts from Python, with the model of a finished run."""

from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Self

import pandas as pd

from factmill.datasets.texts import Texts, documents_of
from factmill.datasets.trained import EarlierModelDataset
from factmill.decoding.options import DecodingOptions
from factmill.model.extractor import Extractor
from factmill.model.inputs import Aligned
from factmill.model.scoring import score_with_evidence
from factmill.model.trained import Trained
from factmill.parts import Parts
from factmill.pipelines.decoding.nodes import decide
from factmill.pipelines.predict.nodes import collect_new_bags
from factmill.report.facts import rank_facts
from factmill.runs.folder import WorkFolder
from factmill.tables import FACT
from factmill.text.bags import kept_sentences, screen_links
from factmill.text.linking import Linker


class Model:
    """What the `predict` pipeline does, for texts in memory."""

    def __init__(self, trained: Trained) -> None:
        self._trained, tables = trained, trained.tables
        self._extractor = Extractor.of(trained.extractor)
        self._link = Linker(
            tables["entities"], tables["known_triples"], tables["ordinary_words"], trained.alignment
        )

    @classmethod
    def load(cls, workdir: str | PathLike[str]) -> Self:
        """The model in a work folder."""
        trained = EarlierModelDataset(fspath(workdir)).load()
        if trained.decoding is None:
            remembered = WorkFolder(Path(workdir)).parameters().get("decoding", {})
            trained = replace(trained, decoding=DecodingOptions.model_validate(remembered))
        return cls(trained)

    def predict(self, texts: Texts, threshold: float | None = None) -> pd.DataFrame:
        """The facts in `texts` that the KB lacks, best first; by default at the run's threshold.

        The columns are those of facts.parquet, then each fact's best `sentence`, and as
        `document` the place in `texts` that it is from.
        """
        options = self._trained.decoding or DecodingOptions()
        if threshold is not None:
            options = DecodingOptions.model_validate(dict(options, threshold=threshold))
        tables = self._trained.tables
        entities, labels = tables["entities"], tables["relation_names"]
        sentences = self._sentences(texts)
        bags, pairs = collect_new_bags(sentences, self._trained)
        graph = (tables["known_triples"], tables["entity_types"], tables["entity_profiles"])
        found = Aligned(sentences, bags, pairs, labels, entities, *graph)
        scores, evidence = score_with_evidence(self._extractor, found)
        kb = (tables["triples"], tables["rules"], tables["reviews"], entities, labels)
        facts = rank_facts(decide(scores, *kb, options), scores, entities)
        best = evidence.loc[evidence["rank"] == 1, [*FACT, "sentence", "document"]]
        return facts.merge(best.astype({"document": int}), on=FACT)

    def _sentences(self, texts: Texts) -> Parts:
        links = Parts.of(self._link(documents_of(texts)))
        screened = screen_links(
            links, self._trained.tables["skipped_names"], self._trained.alignment
        )
        return Parts.of(kept_sentences(screened.concat()))
