vectors_file:
  type: factmill.datasets.vectors.VectorsDataset
  filepath: ${param:vectors}
  metadata: {kedro-viz: {layer: raw}}

word_vectors:
  type: factmill.datasets.bundle.BundleDataset
  filepath: ${param:workdir}/06_models/word_vectors
  metadata: {kedro-viz: {layer: models}}

entity_profiles:
  type: factmill.datasets.table.TableDataset
  filepath: ${param:workdir}/06_models/entity_profiles.parquet
  schema: ENTITY_PROFILES
  metadata: {kedro-viz: {layer: models}}

checkpoints:
  type: factmill.datasets.bundle.ShelfDataset
  filepath: ${param:workdir}/06_models/checkpoints
  metadata: {kedro-viz: {layer: feature}}

extractor:
  type: factmill.datasets.bundle.BundleDataset
  filepath: ${param:workdir}/06_models/extractor
  metadata: {kedro-viz: {layer: models}}

history:
  type: factmill.datasets.table.TableDataset
  filepath: ${param:workdir}/06_models/history.parquet
  schema: HISTORY
  metadata: {kedro-viz: {layer: models}}

scores:
  type: factmill.datasets.table.TableDataset
  filepath: ${param:workdir}/07_model_output/scores.parquet
  schema: SCORES
  metadata: {kedro-viz: {layer: model_output}}

sentence_support:
  type: factmill.datasets.table.TableDataset
  filepath: ${param:workdir}/07_model_output/sentence_support.parquet
  schema: EVIDENCE
  metadata: {kedro-viz: {layer: model_output}}

test_scores:
  type: factmill.datasets.table.TableDataset
  filepath: ${param:workdir}/07_model_output/test_scores.parquet
  schema: TEST_SCORES
  metadata: {kedro-viz: {layer: model_output}}
