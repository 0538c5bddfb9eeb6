passages:
  type: factmill.datasets.stored.table.PartitionedDataset
  filepath: ${param:workdir}/03_primary/passages.parquet
  schema: PASSAGES
  metadata: {kedro-viz: {layer: primary}}

sentence_counts:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/03_primary/sentence_counts.parquet
  schema: COUNTS
  metadata: {kedro-viz: {layer: primary}}

bags:
  type: factmill.datasets.stored.table.PartitionedDataset
  filepath: ${param:workdir}/03_primary/bags.parquet
  schema: BAGS
  metadata: {kedro-viz: {layer: primary}}

pairs:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/03_primary/pairs.parquet
  schema: PAIRS
  metadata: {kedro-viz: {layer: primary}}

relations:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/03_primary/relations.parquet
  schema: RELATIONS
  metadata: {kedro-viz: {layer: primary}}

labels:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/03_primary/labels.parquet
  schema: LABELS
  metadata: {kedro-viz: {layer: primary}}

test_facts:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/03_primary/test_facts.parquet
  schema: TRIPLES
  metadata: {kedro-viz: {layer: primary}}

coverage:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/03_primary/coverage.parquet
  schema: COUNTS
  metadata: {kedro-viz: {layer: primary}}

pairing:
  type: factmill.datasets.stored.sections.SectionDataset
  filepath: ${param:workdir}/03_primary/pairing.json
  schema: Pairing
  metadata: {kedro-viz: {layer: primary}}

units:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/03_primary/units.parquet
  schema: UNITS
  metadata: {kedro-viz: {layer: primary}}

listed_pairs:
  type: factmill.datasets.stored.table.TableDataset
  filepath: ${param:workdir}/03_primary/listed_pairs.parquet
  schema: PAIRS
  metadata: {kedro-viz: {layer: primary}}
