"""The schemas of the Parquet tables that the stages hand to each other.

Entities and relations are named by the user's own ids, as text. Offsets count characters, and an
end is one past the last. NA is never a row: a pair without a label or a score is NA.
"""

import pandas as pd
import pyarrow as pa

PAIR = ["head", "tail"]
BAG = ["split", *PAIR]
FACT = ["head", "relation", "tail"]
SPANS = ["head_start", "head_end", "tail_start", "tail_end"]

NEW = "new:"
"""How the id of an entity starts that a run has found itself."""

FOLDS = 3
NO_FOLD = -1
"""The fold of supplied validation and test pairs, which one model is trained for."""

FLOOR = 0.01
"""The lowest probability of a candidate that is decoded and delivered."""

LOWEST_SCORE = 1e-4
"""Held-out pairs keep their scores down to this."""

_TEXT, _FLAG, _COUNT, _SHARE = pa.string(), pa.bool_(), pa.int64(), pa.float64()
_TEXTS, _OFFSET, _SCORE = pa.list_(pa.string()), pa.int32(), pa.float32()
_PAIR = dict.fromkeys(PAIR, _TEXT)
_FACT = dict.fromkeys(FACT, _TEXT)
_SPANS = dict.fromkeys(SPANS, _OFFSET)
_SCORED = {"probability": _SHARE, "kb_probability": _SHARE, "text_probability": _SHARE}

DOCUMENTS = pa.schema({"document": _TEXT, "text": _TEXT, "columns": _TEXT, "number": _COUNT})
"""Partitioned. A blank line ends a paragraph; single line ends are as the source had them.

For a row of a table, `columns` says which ones were taken. `number` counts the documents.
"""

TRIPLES = pa.schema(_FACT)
"""Distinct facts. A tail may be a value, as `kb/values.py` writes them."""

ENTITIES = pa.schema(
    {"id": _TEXT, "name": _TEXT, "aliases": _TEXTS, "types": _TEXTS, "description": _TEXT}
)
"""Every entity that the inputs name, once. Missing values are empty, never null."""

RELATION_NAMES = pa.schema(
    {"relation": _TEXT, "label": _TEXT, "wanted": _FLAG, "head_type": _TEXT, "tail_type": _TEXT}
)
"""Every relation of the KB. `wanted` marks those that the user listed; none, without a list.

The types are those that the user declared, and `date` or `number` where the tails are such.
"""

REVIEWS = pa.schema(_FACT | {"verdict": _TEXT, "sampled": _FLAG})
"""A person's verdicts, `accept` or `reject`. `sampled` marks those dealt at random."""

COUNTS = pa.schema({"what": _TEXT, "count": _COUNT, "examples": _TEXT})
"""What a stage found or left out, by reason, in words that can be shown as they are."""

SENTENCES = pa.schema(
    {"sentence": _COUNT, "document": _TEXT, "start": _OFFSET, "end": _OFFSET}
    | {"text": _TEXT, "is_prose": _FLAG}
)
"""Partitioned. Every sentence, heading and table row. `sentence` is an id that rises in the corpus.

`text` is the document from `start` to `end`, on one line and without stray spaces.
"""

TAGS = pa.schema(
    {"sentence": _COUNT, "start": _OFFSET, "end": _OFFSET, "type": _TEXT, "confidence": _SCORE}
)
"""Partitioned. The spans of a sentence's `text` that a tagger takes for names, in order.

`confidence` is the chance that a name starts and ends just there.
"""

MENTIONS = pa.schema(
    {"document": _TEXT, "sentence": _COUNT, "start": _OFFSET, "end": _OFFSET}
    | {"entity": _TEXT, "name": _TEXT, "kind": _TEXT, "type": _TEXT, "confidence": _SCORE}
)
"""Partitioned. Spans of a sentence's `text` in order, each with the `name` behind its link.

`entity` is the id of one of the KB's, of a new one, or of a value. `type` is the tagger's. A new
entity has the `confidence` of its surest tag in the document, and any other has 1.
"""

NEW_ENTITIES = pa.schema(
    {"id": _TEXT, "name": _TEXT, "aliases": _TEXTS, "type": _TEXT}
    | {"mentions": _COUNT, "documents": _COUNT}
)
"""The entities that the documents name and the KB lacks."""

PASSAGES = pa.schema(
    {"passage": _COUNT, "document": _TEXT, "text": _TEXT, "mentions": _OFFSET}
    | {"starts": pa.list_(_OFFSET)}
)
"""Partitioned. The run of sentences that a reader reads at once, under the id of the first.

`starts` has the offset of each sentence in `text`.
"""

BAGS = pa.schema(_PAIR | {"split": _TEXT, "passage": _COUNT} | _SPANS)
"""Partitioned. A row of an ordered pair's bag: a passage, and the two mentions in its `text`."""

PAIRS = pa.schema(
    _PAIR
    | {"split": _TEXT, "fold": pa.int8(), "sentences": _COUNT, "is_known": _FLAG}
    | {"completeness": _SCORE, "is_withheld": _FLAG}
)
"""A row for each bag. `split` is `train`, `val` or `test`; only supplied files have `val`.

The pairs without a new entity come first, and are `is_known`. `completeness` is how likely the KB
is to have a fact that is stated of the pair. A pair `is_withheld` if its document is held out.
"""

LABELS = pa.schema(_FACT | {"split": _TEXT})
"""The facts of the `train` and `val` bags. Those of `test` bags are a table of their own."""

RELATIONS = pa.schema({"relation": _TEXT, "label": _TEXT, "facts": _COUNT, "sentences": _COUNT})
"""The relations to extract, in the order of the models' outputs, with their training counts."""

UNITS = pa.schema({"relation": _TEXT, "unit": _TEXT})
"""The unit in which the KB gives a relation's numbers, by Pint's name; empty for a count."""

ENTITY_NAMES = pa.schema({"id": _TEXT, "name": _TEXT})
"""The KB's entities and the new ones."""

CONTEXTS = pa.schema({"id": _TEXT, "context": _TEXT, "count": _COUNT})
"""How often an entity is seen beside a word, or with a tag."""

ENTITY_TYPES = pa.schema({"id": _TEXT, "type": _TEXT, "source": _TEXT, "fold": pa.int8()})
"""One whole typing for each fold, made without that fold's facts, and one for `NO_FOLD`.

`source` is `given`, `inferred` or `induced`.
"""

ENTITY_PROFILES = pa.schema(
    {"id": _TEXT, "partners": _COUNT, "sentences": _COUNT, "companions": _TEXTS}
    | {"vector": pa.list_(pa.float32())}
)
"""How many entities each one is named with, how often, which most, and a vector of its usage."""

RULES = pa.schema(
    {"kind": _TEXT, "relation": _TEXT, "other": _TEXT, "holds": _FLAG, "hard": _FLAG}
    | {"support": _COUNT, "confidence": _SHARE, "source": _TEXT}
)
"""Whether each kind of rule holds for a relation, or for it and an `other` (else empty)."""

AFFINITY = pa.schema({"relation": _TEXT, "other": _TEXT, "weight": _SHARE, "reason": _TEXT})
"""The cells of the directed relation matrix that are not zero."""

HISTORY = pa.schema(
    {"model": _TEXT, "epoch": _COUNT, "loss": _SHARE, "validation_ap": _SHARE, "seconds": _SHARE}
)
"""A row for each epoch of each trained part."""

_CELL = {"pair": pa.int32(), "relation": pa.int32()}
_COMPONENT = {"model": pa.int8()} | _CELL

READER_SCORES = pa.schema(
    _COMPONENT | {"is_candidate": _FLAG} | dict.fromkeys(["text", "support", "stated"], _SCORE)
)
"""Partitioned. A reader's probability for the bag, and for its best passage; `stated` is the
support of its best evidence.

`pair` and `relation` are rows of PAIRS and RELATIONS, and `model` numbers those that scored the
pair. The rows that are no candidates are what the combiner compares the candidates with.
"""

PRIOR_SCORES = pa.schema(_COMPONENT | {"prior": _SCORE, "path": _SCORE})
"""Partitioned. For the same rows, a prior's probability and the confidence of the best path."""

PASSAGE_SUPPORT = pa.schema(_CELL | {"rank": pa.int8(), "support": _SCORE, "row": _COUNT})
"""Partitioned. The encoded rows that best state each candidate."""

PROBABILITIES = pa.schema(_CELL | dict.fromkeys(_SCORED, _SCORE))
"""Partitioned. The candidates' calibrated scores."""

SCORES = pa.schema(
    _FACT | {"split": _TEXT, "is_withheld": _FLAG} | _SCORED | {"kb_reason": _TEXT, "stated": _FLAG}
)
"""Each scored pair's relations, KB facts included. Only `test` pairs go below the floor."""

TEST_SCORES = pa.schema(_FACT | {"score": _SHARE})
"""The held-out pairs' scores, before decoding."""

EVIDENCE = pa.schema(
    _FACT | {"rank": _COUNT, "support": _SHARE, "document": _TEXT, "sentence": _TEXT} | _SPANS
)
"""Up to three sentences for each fact, the one that best states it first."""

DECISIONS = pa.schema(_FACT | {"implied": _FLAG, "accepted": _FLAG, "reason": _TEXT})
"""What decoding made of each candidate. `reason` says why not, and is empty for the accepted."""

FACTS = pa.schema(
    _FACT
    | {"head_name": _TEXT, "tail_name": _TEXT}
    | _SCORED
    | {"stated": _FLAG, "kb_reason": _TEXT, "implied": _FLAG, "accepted": _FLAG, "reason": _TEXT}
    | {"head_new": _FLAG, "tail_new": _FLAG, "tail_datatype": _TEXT}
)
"""The candidates that the KB lacks, best first. A value is an ISO date, or in the KB's unit."""

ORDINARY_WORDS = pa.schema({"word": _TEXT, "lower": _COUNT, "capital": _COUNT})
"""How often common words are in lower case, and how often with a capital mid-sentence."""

SKIPPED_NAMES = pa.schema({"name": _TEXT, "id": _TEXT, "mentions": _COUNT, "reason": _TEXT})
"""Names whose links to an entity are taken back, once the whole corpus has been seen."""


def empty(schema: pa.Schema) -> pd.DataFrame:
    """A table with the columns of `schema`, and no rows."""
    return pd.DataFrame(schema.empty_table().to_pandas())
