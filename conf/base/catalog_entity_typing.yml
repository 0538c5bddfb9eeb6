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

typer:
  type: factmill.datasets.stored.artifact.ArtifactDataset
  filepath: ${param:workdir}/04_feature/typer
  metadata: {kedro-viz: {layer: feature}}

new_types:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/04_feature/new_types.parquet
  schema: ENTITY_TYPES
  metadata: {kedro-viz: {layer: feature}}

contexts:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/04_feature/contexts.parquet
  schema: CONTEXTS
  metadata: {kedro-viz: {layer: feature}}
