"""Where compiled kernels are kept. The package's build fills this cache in advance."""

import atexit
import hashlib
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import numba

_PACKAGE = Path(__file__).parent
_BUILT = _PACKAGE / "_compiled"
_config: Any = numba.config
_NUMBAS_LOCATORS = (
    "UserProvidedCacheLocator,InTreeCacheLocator,UserWideCacheLocator,"
    "IPythonCacheLocator,ZipCacheLocator"
)
_borrowing = threading.RLock()


@cache
def source_hash() -> str:
    """Of all the package's source, since a kernel holds helpers and constants from other files."""
    digest = hashlib.sha256()
    for path in sorted(_PACKAGE.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def _version() -> str:
    """In each file's name, so that two versions that run at once never write to one file."""
    return f"{source_hash()}-{numba.__version__}"


def delete_outdated() -> None:
    for path in _BUILT.glob("*.nb[ic]"):
        if _version() not in path.name:
            path.unlink(missing_ok=True)


def _candidates() -> Iterator[Path]:
    own = f"pymoo-sparrow-{source_hash()}"
    yield Path(_config.CACHE_DIR, own) if _config.CACHE_DIR else _BUILT
    yield Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), own)
    atexit.register(shutil.rmtree, passing := tempfile.mkdtemp(), ignore_errors=True)
    yield Path(passing, own)


def _start_from_built(folder: Path) -> None:
    """In one step, since other processes may be starting too."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as drafts:
        (draft := Path(drafts, "draft")).mkdir()
        for path in _BUILT.glob(f"*{_version()}*.nb[ic]"):
            shutil.copyfile(path, draft / path.name)
        with suppress(OSError):  # another was first
            draft.rename(folder)


@cache
def _folder() -> Path | None:
    """The first that can be written to. Outside the package, it begins as a copy."""
    with suppress(OSError):
        for folder in _candidates():
            with suppress(OSError):
                if not folder.exists():
                    _start_from_built(folder)
                tempfile.TemporaryFile(dir=folder).close()
                return folder
    return None


class Locator:
    """As NUMBA_CACHE_LOCATOR_CLASSES expects. Numba itself checks its version and the processor."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._module, self._py_file = function.__module__, file

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self | None:
        # Another thread may be compiling a user's function just now.
        return cls(function, file) if function.__module__.startswith("pymoo_sparrow.") else None

    def ensure_cache_path(self) -> None:
        os.makedirs(self.get_cache_path(), exist_ok=True)

    def get_cache_path(self) -> str:
        return str(_folder())

    def get_source_stamp(self) -> str:
        return source_hash()

    def get_disambiguator(self) -> str:
        # Numba's own key lacks the bounds checks.
        module, checked = self._module.partition(".")[2], "-checked" * bool(_config.BOUNDSCHECK)
        return f"{module}-{_version()}{checked}"


@contextmanager
def own_cache() -> Iterator[bool]:
    """Within this, functions get this package's cache. It tells whether there is one."""
    with _borrowing:
        others = _config.CACHE_LOCATOR_CLASSES
        _config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator,{others or _NUMBAS_LOCATORS}"
        try:
            yield _folder() is not None
        finally:
            _config.CACHE_LOCATOR_CLASSES = others
