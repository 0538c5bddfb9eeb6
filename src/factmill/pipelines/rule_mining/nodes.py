"""The nodes of the `rule_mining` stage."""

import pandas as pd

from factmill.datasets.inputs.overrides import require_relations
from factmill.kb.options import RuleOptions
from factmill.kb.rule_mining import mine_rules, override_rules


def find_rules(
    triples: pd.DataFrame,
    relations: pd.DataFrame,
    relation_names: pd.DataFrame,
    given: pd.DataFrame,
    options: RuleOptions,
) -> pd.DataFrame:
    """The rules that the known facts show, under those of the user's file."""
    require_relations(given, relation_names)
    return override_rules(mine_rules(triples, relations["relation"].tolist(), options), given)
