"""Pretrained models, from a folder or from Hugging Face by way of its cache."""

import logging
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from factmill.core.errors import FactmillError

logger = logging.getLogger(__name__)

REVISIONS = {
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}
"""The presets' models are pinned, so that a new upload changes no result."""


def transformers() -> ModuleType:
    """The library, which takes seconds to import, without its advice."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers  # type: ignore[no-any-return]


def from_hub(kind: str, name: str, **options: Any) -> Any:
    """What the library's class `kind` loads for the model `name`. No downloaded code is run."""
    library = transformers()
    load = getattr(library, kind).from_pretrained
    options |= {"revision": REVISIONS.get(name, "main"), "trust_remote_code": False}
    if kind.startswith("AutoModel"):
        options["use_safetensors"] = True
        with suppress(OSError):
            return load(name, local_files_only=True, **options)
        logger.info("Downloading %s, once.", name)
        library.logging.enable_progress_bar()
    try:
        return load(name, **options)
    except (OSError, ValueError) as error:
        remedy = "Without a network, give the model's folder, or `preset=fast`, which needs none."
        cause = f"{name}: cannot load this transformer: {str(error).splitlines()[0]}"
        raise FactmillError(cause if Path(name).is_absolute() else f"{cause}\n{remedy}") from error
