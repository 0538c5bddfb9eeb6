"""Format 1 kept all of a model's networks in one `extractor`."""

import re
from typing import Any

from factmill.candidates.pairing import Pairing
from factmill.candidates.splits import TEST_SHARE
from factmill.core.artifact import Artifact
from factmill.features.encoding import Encoding
from factmill.features.graph import GraphVocabulary
from factmill.models.config import PriorConfig, ReaderConfig
from factmill.models.options import TrainingOptions
from factmill.models.stated import StatedCalibration
from factmill.tables import UNITS, empty


def upgrade_extractor(extractor: Artifact) -> dict[str, Any]:
    """The datasets that take the place of `extractor`, by name. They predict as it did."""
    old = extractor.description
    options, lexicon = TrainingOptions.model_validate(old["options"]), old["lexicon"]
    encoding = Encoding(
        seed=old["seed"],
        unfolded_share=TEST_SHARE,  # its held-out pairs were in no fold
        relations=old["relations"],
        types=lexicon["types"],
        uses_types=options.types,
        mention_types=[],
        vocabulary=lexicon["words"],
        pretrained=lexicon["pretrained"],
        max_length=options.max_length,
        margin=options.margin,
        closed_share=1.0,
    )
    sizes = {name: lexicon[name] for name in ("word_size", "profile_size", "levels", "affinity")}
    vocabulary = GraphVocabulary.model_validate(old["landmarks"] or {})
    configs = {
        "reader": ReaderConfig.of(options.reader(), encoding, **sizes),
        "prior": PriorConfig.of(vocabulary, len(encoding.relations)),
    }
    networks = {
        f"{kind}s": Artifact(
            {"config": config.model_dump(mode="json"), "count": old["members"]},
            {
                f"{found[1]}.{found[2]}": array
                for name, array in extractor.arrays.items()
                if (found := re.fullmatch(rf"members\.(\d+)\.{kind}\.(.+)", name))
            },
        )
        for kind, config in configs.items()
    }
    combiner = Artifact({}, extractor.under("combiner."))
    return networks | {
        "encoding": encoding,
        "graph_vocabulary": vocabulary,
        "combiner": combiner,
        "stated_calibration": StatedCalibration(follows_kb=True),
        "tagger": Artifact({}, {}),
        "typer": Artifact({}, {}),
        "pairing": Pairing(),
        "units": empty(UNITS),
    }
