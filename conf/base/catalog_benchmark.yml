_labelled: &labelled
  type: factmill.datasets.inputs.labelled.LabelledDataset
  options: ${param:ingestion}
  metadata: {kedro-viz: {layer: raw}}

train_file:
  <<: *labelled
  filepath: ${param:train}

val_file:
  <<: *labelled
  filepath: ${param:val}

test_file:
  <<: *labelled
  filepath: ${param:test}
