_of_study: &of_study
  study: ${param:study}
  metadata: {kedro-viz: {layer: reporting}}

study_file:
  type: factmill.datasets.study.StudyDataset
  study: ${param:study}
  metadata: {kedro-viz: {layer: raw}}

# Only what the user gave. The resolved parameters hold defaults too, which would hide a preset's.
given_parameters:
  type: factmill.datasets.files.JsonDataset
  filepath: ${param:workdir}/.factmill/parameters.json
  metadata: {kedro-viz: {layer: raw}}

study_plan:
  <<: *of_study
  type: factmill.datasets.study.StudyJsonDataset
  filepath: ${param:workdir}/08_reporting/plan.json
  metadata: {kedro-viz: {layer: intermediate}}

study_rules:
  <<: *of_study
  type: factmill.datasets.study.StudyTableDataset
  filepath: ${param:workdir}/08_reporting/rules.parquet
  schema: RULES
  metadata: {kedro-viz: {layer: feature}}

finished_cells:
  type: factmill.datasets.stored.artifact.CheckpointDataset
  filepath: ${param:workdir}/07_model_output/cells
  metadata: {kedro-viz: {layer: feature}}

cell_checkpoints:
  type: factmill.datasets.stored.artifact.CheckpointDataset
  filepath: ${param:workdir}/06_models/checkpoints
  metadata: {kedro-viz: {layer: feature}}

study_tables:
  <<: *of_study
  type: factmill.datasets.study.StudyTextDataset
  filepath: ${param:workdir}/08_reporting/tables.md

study_curves:
  <<: *of_study
  type: factmill.datasets.study.StudyBytesDataset
  filepath: ${param:workdir}/08_reporting/curves.png

# `cell`, `seed`, `settings` as JSON, and the figures of factmill.experiments.columns.
cells:
  <<: *of_study
  type: factmill.datasets.study.StudyTableDataset
  filepath: ${param:workdir}/08_reporting/cells.parquet
