"""The decorators behind all compiled code.

numba takes half a second to import, so it is imported when a kernel is first called. Its cache
misses edits to a callee in another file: keep a kernel and its steps in one file.
"""

import contextlib
import functools
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: list["Compiled"] = []
_lock = threading.RLock()
_listeners: list[Callable[[], None]] = []


class Compiled:
    """A function that numba compiles, or loads from its cache, at the first call."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self.function = function
        self.options = options
        self.dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        return (self.dispatcher or self._dispatch())(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """How numba types this object when another kernel calls it."""
        return self._dispatch()._numba_type_

    def _dispatch(self) -> Any:
        with _lock:
            if self.dispatcher is None:
                self.dispatcher = _jit(self.function, self.options)
            return self.dispatcher


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and has one signature."""
    KERNELS.append(Compiled(function, {"cache": True}))
    return cast(Function, KERNELS[-1])


def step(function: Function) -> Function:
    """Compile a function that only kernels call. Without a Python wrapper it compiles sooner."""
    return cast(Function, Compiled(function, {"no_cpython_wrapper": True}))


def reordering(compiled: Function) -> Function:
    """Let a kernel or step reorder its sums, so that they vectorise. NaN keeps its meaning."""
    cast(Compiled, compiled).options["fastmath"] = {"reassoc", "contract", "nsz"}
    return compiled


def inlined(compiled: Function) -> Function:
    """Copy a small step into its callers. LLVM would not, as each array is many arguments."""
    cast(Compiled, compiled).options["forceinline"] = True
    return compiled


def lean(compiled: Function) -> Function:
    """Inline a kernel's steps and count no references to arrays, so it can allocate none."""
    cast(Compiled, compiled).options.update(_nrt=False, forceinline=True)
    return compiled


def when_compiling(listener: Callable[[], None]) -> None:
    """Call `listener` once, if a kernel turns out not to be in the cache."""
    _listeners.append(listener)


def compiling_seconds() -> float:
    """How long this process has spent compiling, up to this moment."""
    spent, since = _compiling.state
    return spent if since is None else spent + time.monotonic() - since


def _jit(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    import numba

    from outsample.kernels.caching import ForgivingCache

    _watch_for_compiling()
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    cached = options.pop("cache", False)
    dispatcher = numba.njit(**options)(function)
    if cached:
        with contextlib.suppress(RuntimeError):  # no folder is writable
            dispatcher._cache = ForgivingCache(function)
    return dispatcher


class _Stopwatch:
    """Listens to numba, which compiles on one thread at a time, and steps within their kernel."""

    def __init__(self) -> None:
        self.depth = 0
        # The seconds so far and when this stretch began, together so that any thread can read them.
        self.state: tuple[float, float | None] = 0.0, None

    def on_start(self, _: object) -> None:
        self.depth += 1
        self.state = compiling_seconds(), time.monotonic()
        while _listeners:
            _listeners.pop()()

    def on_end(self, _: object) -> None:
        self.depth -= 1
        if not self.depth:
            self.state = compiling_seconds(), None


_compiling = _Stopwatch()


@functools.cache
def _watch_for_compiling() -> None:
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        on_start, on_end = _compiling.on_start, _compiling.on_end

    event.register("numba:compile", Listener())
