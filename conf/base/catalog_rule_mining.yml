rules_file:
  type: factmill.datasets.inputs.overrides.RulesDataset
  filepath: ${param:rules}
  options: ${param:ingestion}
  metadata: {kedro-viz: {layer: raw}}

rules:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/04_feature/rules.parquet
  schema: RULES
  metadata: {kedro-viz: {layer: feature}}
