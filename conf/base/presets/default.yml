# A pretrained encoder that reads whole passages, with the entities that the KB lacks.
mentions:
  new_entities: true
alignment:
  passage_characters: 1800
  max_entities: 30
  test_share: 0.05
training:
  encoder: passage
  transformer: cross-encoder/nli-deberta-v3-xsmall
  layers: 8
  max_length: 510
  margin: 510
  grouping: passage
  head: soft_best
  wording: false
  mask_names: false
  profiles: false
  dropout: 0.1
  epochs: 5
  learning_rate: 0.001
  pretrained_rate: 0.00015
  average: true
  label_frequency: 0.7
  largest_gradient: 1
  constraint_weight: 0.1
