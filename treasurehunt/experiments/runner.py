"""Running a study's trials: in parallel, on one machine or a cluster, and able to resume."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib

from treasurehunt.errors import InputError
from treasurehunt.files import check_outputs, csv_bytes, write_files
from treasurehunt.progress import Progress, silent

Row = dict[str, Any]
FORMAT = 1


@dataclass(frozen=True)
class Study:
    """Trials, and the function that runs one.

    Attributes
    ----------
    run
        Takes a trial's parameters and its seed, and returns its figures. Workers must be able to
        unpickle it.
    trials
        The parameters of each, as plain JSON values. Trials with the same "replicate" get the
        same seed, so that they can be compared in pairs.
    settings
        Anything else that the figures depend on.
    """

    name: str
    run: Callable[[Row, int], Mapping[str, Any]]
    trials: Sequence[Row]
    seed: int = 0
    settings: Mapping[str, Any] | None = None

    def seed_of(self, index: int) -> int:
        replicate = self.trials[index].get("replicate", ["trial", index])
        return int(digest([self.seed, replicate])[:8], 16)


def run_study(
    study: Study,
    out: Path,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> list[Row]:
    """Run the trials that `out` lacks, and write `results.csv` there with a row for each.

    Each row has a "status", "ok" or "failed". Running again tries the failed ones again.
    `jobs` is the number of processes, or -1 for one per core. `scheduler` is a Dask address.
    """
    check_outputs([out / "results.csv"], [])
    with _backend(jobs, scheduler):
        _claim(study, out)
        done = _saved(out / "trials.jsonl", len(study.trials))
        with (out / "trials.jsonl").open("a", encoding="utf-8") as log:
            log.write("\n")  # A kill may have left half a line.
            pending = [index for index in range(len(study.trials)) if index not in done]
            progress(f"{len(done)} of {len(study.trials)} trials done")
            for index, row in _results(study, pending):
                log.write(json.dumps({"trial": index, "row": row}) + "\n")
                log.flush()
                os.fsync(log.fileno())
                done[index] = row
                progress(f"{len(done)} of {len(study.trials)} trials done")
    rows = [
        {**trial, "seed": study.seed_of(index), **done[index]}
        for index, trial in enumerate(study.trials)
    ]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    table: list[Sequence[object]] = [
        columns,
        *([row.get(column) for column in columns] for row in rows),
    ]
    write_files({out / "results.csv": csv_bytes(table)})
    return rows


def digest(value: object) -> str:
    """A short stand-in for any JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _claim(study: Study, out: Path) -> None:
    """Mark a folder as this study's, or refuse it."""
    mine = {"format": FORMAT, "study": study.name, "seed": study.seed, **(study.settings or {})}
    mine = json.loads(json.dumps(mine | {"trials": digest(list(study.trials))}))
    path = out / "settings.json"
    if not path.exists():
        for name in ("trials.jsonl", "results.csv", "report.md"):
            if (out / name).exists():
                raise InputError(f"{out / name} is not from this study; choose another folder")
        write_files({path: json.dumps(mine, indent=1).encode()})
        return
    try:
        theirs = dict(json.loads(path.read_bytes()))
    except (TypeError, ValueError):
        raise InputError(f"{path} is damaged; choose another folder") from None
    if different := [key for key in mine | theirs if mine.get(key) != theirs.get(key)]:
        raise InputError(
            f"{out} holds results from other settings ({', '.join(different)}); "
            "choose another folder"
        )


def _saved(path: Path, trials: int) -> dict[int, Row]:
    done = {}
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with contextlib.suppress(ValueError, KeyError, TypeError):  # That trial is run again.
            entry = json.loads(line)
            if entry["row"]["status"] == "ok" and entry["trial"] in range(trials):
                done[entry["trial"]] = entry["row"]
    return done


@contextlib.contextmanager
def _backend(jobs: int, scheduler: str | None) -> Iterator[None]:
    if jobs == 0:
        raise InputError("jobs must be 1 or more, or -1 for one per core")
    if scheduler is None:
        with joblib.parallel_config("loky", n_jobs=jobs):
            yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a scheduler needs the cluster extra: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client, joblib.parallel_config("dask", n_jobs=-1):
        yield


def _results(study: Study, pending: list[int]) -> Iterator[tuple[int, Row]]:
    def start(indices: list[int]) -> Iterator[tuple[int, Row]]:
        parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
        calls = ((study.run, i, study.trials[i], study.seed_of(i)) for i in indices)
        yield from parallel(joblib.delayed(_attempt)(*call) for call in calls)

    left, alone = dict.fromkeys(pending), False
    while left:
        batch = list(left)[: 1 if alone else None]
        try:
            for index, row in start(batch):
                del left[index]
                yield index, row
            alone = False
        except Exception as error:
            if not isinstance(error, BrokenExecutor) and type(error).__name__ != "KilledWorker":
                raise
            # A worker died. Run the next trial by itself, to see whether that one is to blame.
            if alone:
                del left[batch[0]]
                yield batch[0], {"status": "failed", "error": "its worker process died"}
            alone = not alone


def _attempt(
    run: Callable[[Row, int], Mapping[str, Any]], index: int, trial: Row, seed: int
) -> tuple[int, Row]:
    try:
        figures = json.dumps(dict(run(dict(trial), seed)), default=lambda number: number.item())
        return index, {"status": "ok", **json.loads(figures)}
    except Exception as error:
        return index, {"status": "failed", "error": f"{type(error).__name__}: {error}"}
