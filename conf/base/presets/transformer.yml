# `fast` with a fine-tuned transformer as the encoder of its single sentences.
training:
  encoder: transformer
  mask_names: false
  margin: 128
  max_length: 96
  grouping: sentence
  epochs: 3
  batch_size: 96
  learning_rate: 0.002
  dropout: 0.1
  na_share: 0.1
  bag_size: 2
  validation_pairs: 2000
