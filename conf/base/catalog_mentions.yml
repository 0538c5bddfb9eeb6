known_triples:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/02_intermediate/known_triples.parquet
  schema: TRIPLES
  metadata: {kedro-viz: {layer: intermediate}}

ordinary_words:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/02_intermediate/ordinary_words.parquet
  schema: ORDINARY_WORDS
  metadata: {kedro-viz: {layer: intermediate}}

linker:
  type: kedro.io.MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: primary}}

sentences:
  type: factmill.datasets.stored.table.PartitionedDataset
  filepath: ${param:workdir}/03_primary/sentences.parquet
  schema: SENTENCES
  metadata: {kedro-viz: {layer: primary}}

links:
  type: factmill.datasets.stored.table.PartitionedDataset
  filepath: ${param:workdir}/02_intermediate/links.parquet
  schema: MENTIONS
  metadata: {kedro-viz: {layer: primary}}

skipped_names:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/02_intermediate/skipped_names.parquet
  schema: SKIPPED_NAMES
  metadata: {kedro-viz: {layer: primary}}

mentions:
  type: factmill.datasets.stored.table.PartitionedDataset
  filepath: ${param:workdir}/03_primary/mentions.parquet
  schema: MENTIONS
  metadata: {kedro-viz: {layer: primary}}

teacher_sample:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/02_intermediate/teacher_sample.parquet
  schema: SENTENCES
  metadata: {kedro-viz: {layer: primary}}

teacher_tags:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/02_intermediate/teacher_tags.parquet
  schema: TAGS
  metadata: {kedro-viz: {layer: primary}}

teacher_tokens:
  type: factmill.datasets.stored.artifact.ArtifactDataset
  filepath: ${param:workdir}/02_intermediate/teacher_tokens
  metadata: {kedro-viz: {layer: primary}}

tagger:
  type: factmill.datasets.stored.artifact.ArtifactDataset
  filepath: ${param:workdir}/06_models/tagger
  metadata: {kedro-viz: {layer: primary}}

tags:
  type: factmill.datasets.stored.table.PartitionedDataset
  filepath: ${param:workdir}/02_intermediate/tags.parquet
  schema: TAGS
  metadata: {kedro-viz: {layer: primary}}

found_entities:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/03_primary/found_entities.parquet
  schema: NEW_ENTITIES
  metadata: {kedro-viz: {layer: primary}}
