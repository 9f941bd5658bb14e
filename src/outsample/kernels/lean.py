"""Compiling for kernels that hand many arrays to short steps."""

from typing import cast

from outsample.kernels.compiling import Compiled, Function


def lean(compiled: Function) -> Function:
    """Inline a kernel's steps and count no references to arrays, so it can allocate none."""
    cast(Compiled, compiled).options.update(_nrt=False, forceinline=True)
    return compiled
