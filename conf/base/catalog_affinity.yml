affinities_file:
  type: factmill.datasets.inputs.overrides.AffinitiesDataset
  filepath: ${param:affinities}
  options: ${param:ingestion}
  metadata: {kedro-viz: {layer: raw}}

affinity:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/04_feature/affinity.parquet
  schema: AFFINITY
  metadata: {kedro-viz: {layer: feature}}
