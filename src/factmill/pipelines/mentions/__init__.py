"""Mentions: every sentence, and the entities that it names."""

from factmill.pipelines.mentions.pipeline import create_pipeline

__all__ = ["create_pipeline"]
