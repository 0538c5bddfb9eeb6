entity_types:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/04_feature/entity_types.parquet
  schema: ENTITY_TYPES
  metadata: {kedro-viz: {layer: feature}}

typing_counts:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/04_feature/typing_counts.parquet
  schema: COUNTS
  metadata: {kedro-viz: {layer: feature}}
