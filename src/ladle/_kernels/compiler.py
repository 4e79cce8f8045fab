"""How kernels are compiled, and where the machine code is kept between runs."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any

import numba
import platformdirs

from ladle.platforms import probe_writable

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
    try:
        base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("ladle")
        folder = Path(base, f"kernels-{source_digest()[:16]}").expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        probe_writable(folder)
    except (OSError, RuntimeError):  # the second, if the user has no home folder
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
    files = f"{function.__module__.rpartition('.')[2]}.{function.__name__}-*"

    @wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return compiled(*arguments)
        except Exception:
            # A kernel raises nothing once it runs, so its cache is damaged or can't be written.
            for file in folder.rglob(files) if folder else ():
                with suppress(OSError):
                    file.unlink()
        with suppress(OSError):  # from saving the code, which is compiled by then
            return compiled(*arguments)
        return compiled(*arguments)

    return call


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
