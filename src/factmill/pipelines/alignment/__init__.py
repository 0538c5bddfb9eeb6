"""Alignment: passages, bags, and the KB's facts as their labels."""

from factmill.pipelines.alignment.pipeline import create_pipeline

__all__ = ["create_pipeline"]
