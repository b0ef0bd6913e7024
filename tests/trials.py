"""Trials for the runner's tests, in a module that worker processes can import."""

import os
import time
from pathlib import Path

import numpy as np

from treasurehunt.experiments.runner import Study


def draw(trial, seed):
    if "log" in trial:
        with Path(trial["log"]).open("a") as log:
            log.write(f"{trial['replicate']} {os.getpid()}\n")
    time.sleep(trial.get("sleep", 0))
    if trial.get("fault") == "raise":
        raise ValueError("no luck")
    if trial.get("fault") == "die":
        os._exit(1)
    return {"value": np.random.default_rng(seed).random()}


def study(count=8, seed=0, **parameters):
    return Study("draws", draw, [{"replicate": i, **parameters} for i in range(count)], seed)
