vectors_file:
  type: factmill.datasets.inputs.vectors.VectorsDataset
  filepath: ${param:vectors}
  metadata: {kedro-viz: {layer: raw}}

word_vectors:
  type: factmill.datasets.stored.artifact.ArtifactDataset
  filepath: ${param:workdir}/06_models/word_vectors
  metadata: {kedro-viz: {layer: feature}}

entity_profiles:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/06_models/entity_profiles.parquet
  schema: ENTITY_PROFILES
  metadata: {kedro-viz: {layer: feature}}

encoding:
  type: factmill.datasets.stored.sections.SectionDataset
  filepath: ${param:workdir}/05_model_input/encoding.json
  schema: Encoding
  metadata: {kedro-viz: {layer: model_input}}

graph_vocabulary:
  type: factmill.datasets.stored.sections.SectionDataset
  filepath: ${param:workdir}/05_model_input/graph_vocabulary.json
  schema: GraphVocabulary
  metadata: {kedro-viz: {layer: model_input}}

encoded_text:
  type: factmill.datasets.stored.shards.ShardsDataset
  filepath: ${param:workdir}/05_model_input/encoded_text
  metadata: {kedro-viz: {layer: model_input}}

entity_features:
  type: factmill.datasets.stored.shards.ShardsDataset
  filepath: ${param:workdir}/05_model_input/entity_features
  metadata: {kedro-viz: {layer: model_input}}

graph_features:
  type: factmill.datasets.stored.shards.ShardsDataset
  filepath: ${param:workdir}/05_model_input/graph_features
  metadata: {kedro-viz: {layer: model_input}}

reader_checkpoints:
  type: factmill.datasets.stored.artifact.CheckpointDataset
  filepath: ${param:workdir}/06_models/reader_checkpoints
  metadata: {kedro-viz: {layer: model_input}}

prior_checkpoints:
  type: factmill.datasets.stored.artifact.CheckpointDataset
  filepath: ${param:workdir}/06_models/prior_checkpoints
  metadata: {kedro-viz: {layer: model_input}}

readers:
  type: factmill.datasets.stored.artifact.ArtifactDataset
  filepath: ${param:workdir}/06_models/readers
  metadata: {kedro-viz: {layer: models}}

priors:
  type: factmill.datasets.stored.artifact.ArtifactDataset
  filepath: ${param:workdir}/06_models/priors
  metadata: {kedro-viz: {layer: models}}

fold_models:
  type: kedro.io.MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: models}}

reader_history:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/06_models/reader_history.parquet
  schema: HISTORY
  metadata: {kedro-viz: {layer: models}}

prior_history:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/06_models/prior_history.parquet
  schema: HISTORY
  metadata: {kedro-viz: {layer: models}}

reader_scores:
  type: factmill.datasets.stored.table.PartitionedDataset
  filepath: ${param:workdir}/07_model_output/reader_scores.parquet
  schema: READER_SCORES
  metadata: {kedro-viz: {layer: model_output}}

prior_scores:
  type: factmill.datasets.stored.table.PartitionedDataset
  filepath: ${param:workdir}/07_model_output/prior_scores.parquet
  schema: PRIOR_SCORES
  metadata: {kedro-viz: {layer: model_output}}

passage_support:
  type: factmill.datasets.stored.table.PartitionedDataset
  filepath: ${param:workdir}/07_model_output/passage_support.parquet
  schema: PASSAGE_SUPPORT
  metadata: {kedro-viz: {layer: model_output}}

# The combiner is fitted on scores, so Kedro-Viz must draw it and what follows after them.
combiner:
  type: factmill.datasets.stored.artifact.ArtifactDataset
  filepath: ${param:workdir}/06_models/combiner
  metadata: {kedro-viz: {layer: model_output}}

combiner_history:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/06_models/combiner_history.parquet
  schema: HISTORY
  metadata: {kedro-viz: {layer: model_output}}

history:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/06_models/history.parquet
  schema: HISTORY
  metadata: {kedro-viz: {layer: model_output}}

trained_model:
  type: factmill.datasets.stored.model.ModelDataset
  filepath: ${param:workdir}/06_models/model
  metadata: {kedro-viz: {layer: model_output}}

probabilities:
  type: factmill.datasets.stored.table.PartitionedDataset
  filepath: ${param:workdir}/07_model_output/probabilities.parquet
  schema: PROBABILITIES
  metadata: {kedro-viz: {layer: model_output}}

scores:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/07_model_output/scores.parquet
  schema: SCORES
  metadata: {kedro-viz: {layer: model_output}}

sentence_support:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/07_model_output/sentence_support.parquet
  schema: EVIDENCE
  metadata: {kedro-viz: {layer: model_output}}

test_scores:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/07_model_output/test_scores.parquet
  schema: TEST_SCORES
  metadata: {kedro-viz: {layer: model_output}}

stated_calibration:
  type: factmill.datasets.stored.sections.SectionDataset
  filepath: ${param:workdir}/06_models/stated_calibration.json
  schema: StatedCalibration
  metadata: {kedro-viz: {layer: model_output}}

row_scores:
  type: factmill.datasets.stored.shards.ShardsDataset
  filepath: ${param:workdir}/07_model_output/row_scores
  metadata: {kedro-viz: {layer: model_output}}
