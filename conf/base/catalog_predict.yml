earlier_model:
  type: factmill.datasets.stored.model.EarlierModelDataset
  filepath: ${param:model}
  metadata: {kedro-viz: {layer: raw}}
