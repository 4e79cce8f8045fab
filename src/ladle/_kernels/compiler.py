"""How kernels are compiled, and where the machine code is kept between runs."""

import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache

from ladle.runtime.platforms import probe_writable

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
    """Return a writable folder named after every kernel's source, or None if there is none.

    Numba notices a change only in the file that defines a function, not in those it imports.
    """
    try:
        base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("ladle")
        folder = Path(base, f"kernels-{source_digest()[:16]}").expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        probe_writable(folder)
    except (OSError, RuntimeError):  # the second, if the user has no home folder
        return None
    return folder


class _OptionalCache(FunctionCache):
    """If its files are damaged or can't be written, the kernel is compiled again."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba's own method first loads all that a compilation needs, in a third of a second.
            # A kernel needs none of that to run, since it doesn't use Numba's runtime.
            return self._load_overload(signature, context)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any]) -> Compiled:
    """Compile a function that Python calls. It releases the GIL and allocates nothing."""
    compiled: Compiled = _jit(nogil=True, **_COMMON)(function)
    if (folder := cache_folder()) is not None:
        # Numba reads this setting as a cache is made; other libraries keep their own folder.
        theirs, _config.CACHE_DIR = _config.CACHE_DIR, str(folder)
        try:
            vars(compiled)["_cache"] = _OptionalCache(function)  # Numba has no public way
        finally:
            _config.CACHE_DIR = theirs
    return compiled


def helper(function: Callable[..., Any]) -> Compiled:
    """Compile a function that only kernels call."""
    compiled: Compiled = _jit(no_cpython_wrapper=True, **_COMMON)(function)
    return compiled


def inlined(function: Callable[..., Any]) -> Compiled:
    """Compile a helper for inner loops, which LLVM always folds into its caller."""
    compiled: Compiled = _jit(no_cpython_wrapper=True, forceinline=True, **_COMMON)(function)
    return compiled


# No fast-math: every CPU must round alike. No runtime: reference counts cost atomic operations.
_COMMON = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
