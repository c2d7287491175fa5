"""Running a command on a Dask cluster."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_READ_LOCALLY_BYTES = 2**23
_DTYPES = {"i": float, "u": float, "f": float, "b": "boolean"}


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Make the cluster the default for Dask and joblib; do nothing without an address."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise ImportError("--scheduler needs the dask extra: pip install '.[dask]'") from None
    from joblib import parallel_config

    with Client(address, timeout=10), parallel_config("dask"):
        yield


def read_on_workers(file: str | None, options: dict[str, Any]) -> Any:
    """A Dask DataFrame; or None for a file so small that the full reader serves it better."""
    if file is None or file == "-":
        return None
    path = Path(file).resolve()
    files = path.rglob("*") if path.is_dir() else [path]
    if sum(one.stat().st_size for one in files) <= _READ_LOCALLY_BYTES:
        return None
    import dask.dataframe as dd
    import pandas as pd

    from pymoo_sparrow.data.files import read_file
    from pymoo_sparrow.data.files.cells import EXACT_FLOATS
    from pymoo_sparrow.options.data import Reading

    if path.is_dir() or path.suffix.lower() in (".parquet", ".pq"):
        return dd.read_parquet(path)
    if path.suffix.lower() not in (".csv", ".tsv"):
        raise ValueError("with --scheduler, a large file must be Parquet, .csv or .tsv")
    # Dask's reader knows no titles or ragged rows, so it must agree with ours on the first lines.
    with path.open("rb") as raw:
        head = b"".join(raw.readlines(2**20))
    ours = read_file(io.BytesIO(head), Reading.among(options)).content
    settings = {
        "sep": options.get("sep", "\t" if path.suffix.lower() == ".tsv" else ","),
        "decimal": options.get("decimal", "."),
    }
    settings |= {
        "encoding": options.get("encoding", "utf-8"),
        "keep_default_na": False,
        "na_values": ["", "?"],
        **EXACT_FLOATS,
    }
    try:
        kinds = {name: _DTYPES.get(dtype.kind, str) for name, dtype in ours.dtypes.items()}
        theirs = pd.read_csv(io.BytesIO(head), dtype=kinds, **settings)
        agree = list(theirs.columns) == list(ours.columns) and len(theirs) == len(ours)
    except AttributeError, ValueError:
        agree = False
    if not agree:
        raise ValueError(
            "with --scheduler, a large text file must be a plain table under its header; "
            "see --sep and --decimal"
        )
    return dd.read_csv(path, dtype=kinds, **settings)
