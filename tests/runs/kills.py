"""Kills one run in each stage, and lets a last one finish: `kills.py SEED PARAMS WHOLE BROKEN`.

Every run is the real command, in a fork of this process so that libraries load once. It dies by
SIGKILL just before one of its stage's renames, which is when files change.
"""

import os
import random
import signal
import sys
from collections import Counter

import torch
from kedro.framework.project import configure_project
from kedro.runner import Task

from factmill.cli import run
from factmill.pipeline_registry import STAGES, register_pipelines, stage_of


def fork(params, fatal=None):
    """Run the command, and return its exit code and the stage of each rename that it made."""
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        with os.fdopen(reading) as pipe:
            renames = pipe.read().split()
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), renames
    stages, renames, execute = [None], Counter(), Task.execute

    def watched(task):
        stages.append(stage_of(task.node))
        return execute(task)

    def audit(event, args):
        if event == "os.rename" and ".factmill" in str(args[:2]):
            renames[stages[-1]] += 1
            if (stages[-1], renames[stages[-1]]) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            os.write(writing, f"{stages[-1]}\n".encode())

    Task.execute = watched
    sys.addaudithook(audit)
    return run(["--params", params])


def main(seed, params, whole, broken):
    configure_project("factmill")
    register_pipelines()
    torch.optim.SGD([torch.zeros(1)])  # the first optimizer loads much of torch
    code, renames = fork(f"{params},workdir={whole}")
    assert code == 0
    choose = random.Random(seed).randint
    points = {stage: choose(1, max(renames.count(stage) - 2, 1)) for stage in STAGES}
    points["training"] = renames.count("training") // 2  # among the epochs
    for stage, point in points.items():
        code, made = fork(f"{params},workdir={broken}", (stage, point))
        assert code == -signal.SIGKILL, (stage, point, code)
        # What was finished, an epoch too, is not done again.
        assert made.count("training") < 0.7 * renames.count("training")
    assert fork(f"workdir={broken}")[0] == 0


if __name__ == "__main__":
    main(*sys.argv[1:])
