"""The five UCI tables of Hu & Wang (2024), Table 5."""

import os
from pathlib import Path

import pandas as pd

UCI_IDS = {"iris": 53, "australian": 143, "flag": 40, "abalone": 1, "wine": 186}
FOLDER_VARIABLE = "PYMOO_SPARROW_DATA"


def load_table(name: str, data_dir: str | Path | None = None) -> pd.DataFrame:
    """Read `<name>.csv` from `data_dir` or $PYMOO_SPARROW_DATA; without either, ask UCI."""
    folder = data_dir or os.environ.get(FOLDER_VARIABLE)
    if folder:
        return pd.read_csv(Path(folder) / f"{name}.csv")
    try:
        from ucimlrepo import fetch_ucirepo
    except ImportError:
        raise ImportError(
            f"loading {name!r} needs UCI's client (pip install '.[uci]'), "
            f"or data_dir= a folder that holds {name}.csv"
        ) from None
    return as_in_paper(name, fetch_ucirepo(id=UCI_IDS[name]).data.original)


def as_in_paper(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """UCI serves red and white wines in one table; the paper uses the white ones."""
    if name == "wine":
        return table[table["color"] == "white"].drop(columns="color").reset_index(drop=True)
    return table
