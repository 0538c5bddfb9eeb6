"""The loader that `mlflow.pyfunc.load_model` calls for a model that a run has logged."""

from dataclasses import dataclass

import pandas as pd
from mlflow import MlflowException

from factmill.api import Model
from factmill.core.errors import FactmillError
from factmill.datasets.inputs.texts import Texts
from factmill.datasets.stored.model import ModelDataset
from factmill.decoding.options import DecodingOptions
from factmill.migration.parameters import upgrade_parameters


@dataclass(frozen=True)
class _Predictor:
    model: Model

    def predict(self, model_input: Texts) -> pd.DataFrame:
        """The facts in the texts, as the Python API gives them."""
        try:
            return self.model.predict(model_input)
        except FactmillError as error:
            # MLflow's server tells its client the message of no other kind of error.
            raise MlflowException.invalid_parameter_value(str(error)) from None


def _load_pyfunc(folder: str) -> _Predictor:
    stored = ModelDataset(folder)
    decoding = stored.decoding() or DecodingOptions(**upgrade_parameters({})["decoding"])
    return _Predictor(Model(stored.load(), decoding))
