"""How kernels are compiled, and where the machine code is kept between runs."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs

Compiled = Callable[..., Any]
_jit: Any = numba.njit
_config: Any = numba.config


@cache
def source_digest() -> str:
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_text("utf-8").encode())
    return digest.hexdigest()


@cache
def cache_folder() -> Path | None:
    """A writable folder named after every kernel's source, or None if there is none.

    Numba notices a change only in the file that defines a function, not in those it imports.
    """
    base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("ladle")
    folder = Path(base, f"kernels-{source_digest()[:16]}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def kernel(function: Callable[..., Any]) -> Compiled:
    """Compile a function that Python calls. It releases the GIL and allocates nothing."""
    folder = cache_folder()
    # Numba reads this setting once, as it decorates; other libraries keep their own folder.
    theirs, _config.CACHE_DIR = _config.CACHE_DIR, str(folder)
    try:
        options = {"nogil": True, "cache": folder is not None, **_COMMON}
        compiled: Compiled = _jit(**options)(function)
    finally:
        _config.CACHE_DIR = theirs
    return compiled


def helper(function: Callable[..., Any]) -> Compiled:
    """Compile a function that only kernels call."""
    compiled: Compiled = _jit(no_cpython_wrapper=True, **_COMMON)(function)
    return compiled


def inlined(function: Callable[..., Any]) -> Compiled:
    """A helper for inner loops, which LLVM always folds into its caller."""
    compiled: Compiled = _jit(no_cpython_wrapper=True, forceinline=True, **_COMMON)(function)
    return compiled


# No fast-math: every CPU must round alike. No runtime: reference counts cost atomic operations.
_COMMON = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
