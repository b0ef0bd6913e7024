"""Compilation of the hot loops.

Kernels run without numba's reference counting, which would cost more than their arithmetic.
So they cannot allocate: every array, scratch space too, is made by the caller.
"""

import contextlib
import functools
import hashlib
import inspect
import math
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types.misc import unliteral

from treasurehunt.progress import deadline_after

Job = TypeVar("Job")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])
signed = cast(Callable[[Any], int], np.int64)  # In a kernel, `int` leaves a number unsigned.


@functools.cache
def _version(package: Path) -> str:
    sources = (path.read_bytes() for path in [Path(__file__), *sorted(package.glob("*.py"))])
    compiled = b"".join(source for source in sources if b"treasurehunt.jit" in source)
    return hashlib.sha256(compiled).hexdigest()[:12]


class _Unoptimised(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Each kernel optimises all that it calls, so to do it here too only doubles the wait."""


class _HelperCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _Unoptimised(self.state.targetctx.codegen(), "helper")


def _compile(function: Function, **options: object) -> Function:
    jit = numba.njit(_nrt=False, error_model="numpy", no_cfunc_wrapper=True, **options)
    compiled = jit(function)
    if not numba.config.DISABLE_JIT:
        # numba would compile a function once more for each constant that it is called with.
        typed = compiled.get_call_template
        compiled.get_call_template = lambda args, kws: typed([*map(unliteral, args)], kws)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result on disk where that is possible."""
    compiled: Any = _compile(function, nogil=True)
    if numba.config.DISABLE_JIT:
        return function
    # numba notices a change to the function's own file only, not to the files that it calls.
    package, chosen = Path(inspect.getfile(function)).parent, numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(chosen or package / "__pycache__") / _version(package))
    with contextlib.suppress(RuntimeError):  # Nowhere is writable.
        compiled.enable_caching()
    numba.config.CACHE_DIR = chosen
    return cast(Function, compiled)


def cores() -> int:
    """How many cores this process may use; the variable NUMBA_NUM_THREADS overrides it."""
    return int(numba.config.NUMBA_NUM_THREADS)


def side_by_side(
    work: Callable[[Job, float], Result], jobs: Sequence[Job], seconds: float | None
) -> list[Result]:
    """Do jobs that spend their time in kernels, a core for each. Each is given its deadline."""
    threads = min(cores(), len(jobs))
    share = seconds and seconds / math.ceil(len(jobs) / threads)
    with ThreadPool(threads) as pool:  # Unlike an executor, it does not hold up Ctrl-C.
        return pool.map(lambda job: work(job, deadline_after(share)), jobs, 1)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _compile(function, no_cpython_wrapper=True, pipeline_class=_HelperCompiler)


def inline(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return _compile(
        function, no_cpython_wrapper=True, pipeline_class=_HelperCompiler, forceinline=True
    )


# Kernels draw from numba's own generator, which each seeds on entry; numpy's is left alone.
@inline
def reseed(seed: int) -> None:
    np.random.seed(seed)  # noqa: NPY002


@helper
def uniform() -> float:
    return np.random.random()  # noqa: NPY002


@inline
def below(count: int) -> int:
    return int(uniform() * count)
