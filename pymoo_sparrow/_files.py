"""Writing files safely."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def check_target(path: Path, *inputs: Any) -> None:
    """Refuse a path that cannot be written, or that is one of the inputs."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"the folder {str(path.parent)!r} does not exist")
    if path.is_dir():
        raise IsADirectoryError(f"{str(path)!r} is a folder")
    for source in inputs:
        if source and path.exists() and os.path.exists(source) and path.samefile(source):
            raise ValueError(f"{str(path)!r} is the input; choose another name for the output")


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a draft to write; it takes the place of `path` only once it is complete."""
    check_target(path)
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.draft{path.suffix}")
    try:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
