import contextlib
import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from trials import draw, study

import treasurehunt as th
from treasurehunt.experiments import statistics
from treasurehunt.experiments.runner import Study, run_study

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}


def values(rows):
    return [row["value"] for row in rows]


def expected(count):
    """What the first trials give, run one by one."""
    return [draw({}, study(count).seed_of(index))["value"] for index in range(count)]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def started(log):
    return [tuple(map(int, line.split())) for line in log.read_text().splitlines()]


@contextlib.contextmanager
def process(*arguments):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": ENVIRONMENT}
    with subprocess.Popen([sys.executable, *map(str, arguments)], **options) as running:
        try:
            yield running
        finally:
            running.kill()


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_do_not_depend_on_the_number_of_workers(tmp_path, jobs):
    assert values(run_study(study(), tmp_path, jobs)) == expected(8)
    with (tmp_path / "results.csv").open() as file:
        assert [float(row["value"]) for row in csv.DictReader(file)] == expected(8)
    assert len(set(expected(8))) == 8


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_cut_short_resumes(tmp_path, ending):
    log, out = tmp_path / "log", tmp_path / "out"
    log.touch()
    script = (
        "import pathlib, signal, trials; from treasurehunt.experiments.runner import run_study;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"run_study(trials.study(20, log='{log}', sleep=0.05), pathlib.Path('{out}'), 1)"
    )
    with process("-c", script) as run:
        wait_for(lambda: len(started(log)) >= 4)
        run.send_signal(ending)
        run.wait()
    with (out / "trials.jsonl").open("a") as saved:
        saved.write('{"trial": 19, "row": {"sta')
    assert values(run_study(study(20, log=str(log), sleep=0.05), out, 1)) == expected(20)
    assert len(started(log)) <= 21


@pytest.mark.parametrize("other", [study(seed=1), study(9), study(sleep=0)])
def test_results_from_other_settings_are_not_mixed_in(tmp_path, other):
    run_study(study(), tmp_path, 1)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(th.InputError, match="other settings"):
        run_study(other, tmp_path, 1)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_someone_elses_results_are_not_overwritten(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(th.InputError, match="not from this study"):
        run_study(study(), tmp_path, 1)


@pytest.mark.parametrize(("fault", "error"), [("raise", "ValueError: no luck"), ("die", "died")])
def test_a_failed_trial_is_recorded_and_the_rest_go_on(tmp_path, fault, error):
    trials = [{"replicate": i, "fault": fault if i == 1 else None} for i in range(4)]
    rows = run_study(Study("draws", draw, trials), tmp_path, 2)
    assert [row["status"] for row in rows] == ["ok", "failed", "ok", "ok"]
    assert error in rows[1]["error"]


def test_a_cluster_finishes_although_one_of_its_two_workers_is_killed(tmp_path):
    log, address_file = tmp_path / "log", tmp_path / "scheduler.json"
    log.touch()
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    local += "--scheduler-file", address_file
    worker = "-m", "dask", "worker", *local, "--no-nanny", "--nthreads", 1
    with (
        process("-m", "dask", "scheduler", *local, "--port", 0),
        process(*worker, "--local-directory", tmp_path / "a") as first,
        process(*worker, "--local-directory", tmp_path / "b") as second,
    ):
        from distributed import Client

        with Client(scheduler_file=str(address_file)) as client:
            client.wait_for_workers(2, timeout=120)

        def kill_one(message):
            if message.startswith("10 of"):
                first.kill()

        address = json.loads(address_file.read_text())["address"]
        trials = study(40, log=str(log), sleep=0.05)
        rows = run_study(trials, tmp_path / "out", scheduler=address, progress=kill_one)
        assert first.wait() == -signal.SIGKILL
    assert values(rows) == expected(40)
    assert {pid for _, pid in started(log)} == {first.pid, second.pid}


def test_intervals_cover_the_truth_and_tests_match_published_values():
    rng = np.random.default_rng(0)
    intervals = [statistics.estimate(rng.normal(3, 1, 30), np.mean) for _ in range(100)]
    assert 85 <= sum(found.low < 3 < found.high for found in intervals) < 100
    assert statistics.proportion(81, 263)[1:] == pytest.approx((25.53, 36.62), abs=0.01)
    assert statistics.paired_p(np.arange(1, 9), np.zeros(8)) == 2 / 2**8
    assert statistics.exponent([1, 2, 4, 8], [3, 12, 48, 192]).value == pytest.approx(2)
