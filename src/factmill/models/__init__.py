"""The readers, the priors and the combiner: how they learn across folds, and how they score."""
