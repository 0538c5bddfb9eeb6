"""factmill finds the facts that a knowledge base is missing in a pile of documents."""

import os

# Each of these libraries reports its use unless it is told otherwise before it loads.
for _library in ("KEDRO", "MLFLOW", "HF_HUB"):
    os.environ.setdefault(f"{_library}_DISABLE_TELEMETRY", "true")

# An idle thread of torch otherwise spins, on a core that the working one needs on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
