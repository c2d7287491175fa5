"""Weka's ARFF, and KEEL's dialect of it."""

import re
from typing import IO

import pandas as pd

from pymoo_sparrow.data.files.source import Source

_FLAGS = re.IGNORECASE | re.MULTILINE
# What the ARFF reader does not know, and what stands in for it.
_TO_PLAIN_ARFF = (
    (r"^[ \t]+(?=@)", ""),
    (r"^@(inputs?|outputs?)\b.*$", ""),
    (r"^(@attribute\s.*\s)(integer|real)\s*\[.*\]\s*$", r"\1numeric"),
    (r"^(@attribute\s+[^\s'\"{]+)\{", r"\1 {"),
    (r"^(@attribute\s+(?:'[^']*'|\"[^\"]*\"|\S+)\s+)date\b.*$", r"\1string"),
    (r"^(@relation)\b.*$", r"\1 data"),
    (r"^(@attribute)\s+", r"\1 "),
    (r"^(@attribute .*(?:\}|numeric|real|integer|string))[ \t]*%[^'\"{}\n]*$", r"\1"),
    (r"<null>", "?"),
)


def is_arff(head: list[str]) -> bool:
    lines = (line.strip().lower() for line in head)
    return next((s for s in lines if s and s[0] != "%"), "@relation").startswith("@relation")


def read_arff(file: IO[str]) -> Source:
    import arff

    text = file.read()
    for pattern, replacement in _TO_PLAIN_ARFF:
        text = re.sub(pattern, replacement, text, flags=_FLAGS)
    try:
        parsed = arff.loads(text)
    except arff.ArffException as error:
        raise ValueError(f"the file is not valid ARFF: {error}") from None
    frame = pd.DataFrame(parsed["data"], columns=[name for name, _ in parsed["attributes"]])
    return Source(frame, ["Read as ARFF."])
