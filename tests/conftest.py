import hashlib
import os
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"

# Numba's cache misses edits to a kernel's helpers in other files, so it is keyed on all of them.
_compiled = [p.read_bytes() for p in sorted((ROOT / "pymoo_sparrow").rglob("*.py"))]
_digest = hashlib.sha256(b"".join(s for s in _compiled if b"_jit" in s or b"njit" in s))
os.environ["NUMBA_CACHE_DIR"] = f"{tempfile.gettempdir()}/pymoo-sparrow-{_digest.hexdigest()[:12]}"
os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs ../shared")
    return SHARED
