decisions:
  type: factmill.datasets.table.TableDataset
  filepath: ${param:workdir}/07_model_output/decisions.parquet
  schema: DECISIONS
  metadata: {kedro-viz: {layer: model_output}}

test_decisions:
  type: factmill.datasets.table.TableDataset
  filepath: ${param:workdir}/07_model_output/test_decisions.parquet
  schema: DECISIONS
  metadata: {kedro-viz: {layer: model_output}}

trained_model:
  type: factmill.datasets.trained.TrainedDataset
  filepath: ${param:workdir}/06_models/model
  metadata: {kedro-viz: {layer: models}}
