decisions:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/07_model_output/decisions.parquet
  schema: DECISIONS
  metadata: {kedro-viz: {layer: model_output}}

test_decisions:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/07_model_output/test_decisions.parquet
  schema: DECISIONS
  metadata: {kedro-viz: {layer: model_output}}

model_decoding:
  type: factmill.datasets.stored.sections.SectionDataset
  filepath: ${param:workdir}/06_models/model/decoding.json
  schema: DecodingOptions
  metadata: {kedro-viz: {layer: model_output}}

withheld_decisions:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/07_model_output/withheld_decisions.parquet
  schema: DECISIONS
  metadata: {kedro-viz: {layer: model_output}}

entity_names:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/07_model_output/entity_names.parquet
  schema: ENTITY_NAMES
  metadata: {kedro-viz: {layer: model_output}}
