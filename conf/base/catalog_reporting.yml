facts:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/08_reporting/facts.parquet
  schema: FACTS
  metadata: {kedro-viz: {layer: reporting}}

evidence:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/08_reporting/evidence.parquet
  schema: EVIDENCE
  metadata: {kedro-viz: {layer: reporting}}

report:
  type: factmill.datasets.files.TextDataset
  filepath: ${param:workdir}/08_reporting/report.html
  metadata: {kedro-viz: {layer: reporting}}

plots:
  type: factmill.datasets.files.FolderDataset
  filepath: ${param:workdir}/08_reporting/plots
  metadata: {kedro-viz: {layer: reporting}}

exports:
  type: factmill.datasets.exports.ExportsDataset
  filepath: ${param:workdir}/08_reporting/exports
  metadata: {kedro-viz: {layer: reporting}}

new_entities:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/08_reporting/new_entities.parquet
  schema: NEW_ENTITIES
  metadata: {kedro-viz: {layer: reporting}}
