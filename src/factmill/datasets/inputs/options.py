"""The settings for reading the files that a user brings."""

from pydantic import PositiveInt, field_validator

from factmill.core.section import Section


class IngestionOptions(Section):
    """How documents, KBs and labelled sentences are read."""

    language: str = "en"
    """The language of the labels, aliases and descriptions to take from RDF."""

    encoding: str | None = None
    """The encoding of those files that are not Unicode and declare none, such as `windows-1252`."""

    head_column: str | None = None
    """The column of `triples` that holds the heads: its name or, without a header, its number."""

    relation_column: str | None = None
    """The column of `triples` that holds the relations."""

    tail_column: str | None = None
    """The column of `triples` that holds the tails. Of several, each names its relation."""

    relation: str | None = None
    """The relation of every row, for a `triples` table that has no column for it."""

    id_column: str | None = None
    """The column of `entities` that holds the ids."""

    name_column: str | None = None
    """The column of `entities` that holds the names. Several are joined by spaces."""

    text_column: str | None = None
    """The column that holds a table's documents, if not `text` or another usual name."""

    na_label: str | None = None
    """One more spelling of "no relation" in labelled sentence files."""

    max_document_mb: PositiveInt = 100
    """The size of the largest document that is read."""

    max_expansion: PositiveInt = 200
    """How many times its own size an archive or a compressed file may unpack to."""

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str | None) -> str | None:
        try:
            b"a".decode(encoding or "utf-8", "ignore")
        except LookupError as error:
            raise ValueError(str(error)) from None
        return encoding
