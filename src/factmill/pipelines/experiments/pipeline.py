"""The wiring of the `experiments` pipeline."""

from dataclasses import fields

from kedro.pipeline import Node, Pipeline

from factmill.experiments.data import StudyData
from factmill.pipelines import affinity, entity_typing, training
from factmill.pipelines.benchmark import reading_pipeline
from factmill.pipelines.experiments.nodes import find_study_rules, plan_study, run_study


def create_pipeline() -> Pipeline:
    """A study and labelled files in; tables, curves and a line for each cell out."""
    given = ["given_parameters", "params:training.word_size"]
    kb = ["known_triples", "relations", "relation_names", "rules_file"]
    tables = {field.name: field.name for field in fields(StudyData)} | {"rules": "study_rules"}
    study = ["study_plan", "study_data", "test_facts", "finished_cells", "cell_checkpoints"]
    return Pipeline(
        [
            Node(plan_study, ["study_file", *given], "study_plan", name="plan_study"),
            reading_pipeline(),
            entity_typing.create_pipeline(),
            affinity.create_pipeline(),
            training.create_pipeline().only_nodes("train_word_vectors", "profile_entities"),
            Node(find_study_rules, ["study_plan", *kb], "study_rules", name="find_study_rules"),
            Node(StudyData, tables, "study_data", name="gather_study_data"),
            Node(
                run_study,
                [*study, "params:experiments", "params:seed"],
                ["study_tables", "study_curves", "cells"],
                name="run_study",
            ),
        ]
    )
