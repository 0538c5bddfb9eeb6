_raw: &raw
  options: ${param:ingestion}
  metadata: {kedro-viz: {layer: raw}}

_table: &table
  type: factmill.datasets.stored.table.TableDataset
  metadata: {kedro-viz: {layer: intermediate}}

corpus_files:
  <<: *raw
  type: factmill.datasets.inputs.corpus.CorpusDataset
  filepath: ${param:corpus}

triples_file:
  <<: *raw
  type: factmill.datasets.inputs.kb.TriplesDataset
  filepath: ${param:triples}

entities_file:
  <<: *raw
  type: factmill.datasets.inputs.kb.EntitiesDataset
  filepath: ${param:entities}

relations_file:
  <<: *raw
  type: factmill.datasets.inputs.kb.RelationsDataset
  filepath: ${param:relations}

reviews_file:
  <<: *raw
  type: factmill.datasets.inputs.reviews.ReviewsDataset
  filepath: ${param:reviews}

documents:
  <<: *table
  type: factmill.datasets.stored.table.PartitionedDataset
  filepath: ${param:workdir}/02_intermediate/documents.parquet
  schema: DOCUMENTS

triples:
  <<: *table
  filepath: ${param:workdir}/02_intermediate/triples.parquet
  schema: TRIPLES

entities:
  <<: *table
  filepath: ${param:workdir}/02_intermediate/entities.parquet
  schema: ENTITIES

relation_names:
  <<: *table
  filepath: ${param:workdir}/02_intermediate/relation_names.parquet
  schema: RELATION_NAMES

reviews:
  <<: *table
  filepath: ${param:workdir}/02_intermediate/reviews.parquet
  schema: REVIEWS

kb_counts:
  <<: *table
  filepath: ${param:workdir}/02_intermediate/kb_counts.parquet
  schema: COUNTS

ingestion_counts:
  <<: *table
  filepath: ${param:workdir}/02_intermediate/ingestion_counts.parquet
  schema: COUNTS
