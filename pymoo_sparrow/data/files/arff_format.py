"""Weka's ARFF, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from sys import intern
from typing import IO, Any

import numpy as np
import pandas as pd

from pymoo_sparrow._text import quoted
from pymoo_sparrow.data.files.arff_attributes import QUOTED, Attribute, attribute_of, tokens_of
from pymoo_sparrow.data.files.source import Source, check_size, with_weights
from pymoo_sparrow.data.names import told_apart

_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{QUOTED})|[^%])*+")
_WEIGHT = re.compile(r"\{\s*+([^\s{}]++)\s*+\}$")
_SPARSE_CELL = re.compile(
    rf"\s*+(\d++)\s++({QUOTED}|[^,\s](?:[^,]*[^,\s])?)\s*+(?:,|$)|(.)", re.ASCII
)
_MOST_SPARSE_CELLS = 500_000_000  # once the omitted ones are filled in

_NumberedLines = Iterator[tuple[int, str]]


def is_arff(head: list[str]) -> bool:
    lines = (line.strip().lower() for line in head)
    return next((s for s in lines if s and s[0] != "%"), "@relation").startswith("@relation")


def _invalid(number: int, cause: Any) -> ValueError:
    return ValueError(f"line {number:,} is not valid ARFF: {cause}")


def _lines(file: IO[str]) -> _NumberedLines:
    for number, line in enumerate(file, 1):
        if "%" in line and (before := _BEFORE_COMMENT.match(line)):
            line = before[0]
        if line := line.strip():
            yield number, line


def _attributes(lines: _NumberedLines) -> list[Attribute]:
    attributes: list[Attribute] = []
    for number, line in lines:
        keyword = line.split(maxsplit=1)[0].lower()
        try:
            if keyword == "@data" and attributes:
                return attributes
            if keyword == "@attribute":
                attributes.append(attribute_of(line))
                check_size(0, len(attributes))
            elif not keyword.startswith(("@relation", "@input", "@output")):
                raise ValueError(f"@attribute was expected, not {quoted(line)}")
        except ValueError as error:
            raise _invalid(number, error) from None
    raise ValueError("it is not valid ARFF: it has no @data")


class _Rows:
    """The tokens of dense and sparse rows."""

    def __init__(self, width: int) -> None:
        self.width, self.numbers, self.weights = width, list[int](), list[float]()
        self.dense_rows, self.dense = list[int](), list[list[str]]()
        self.sparse: dict[int, dict[int, str]] = {}  # by column and row

    def add(self, number: int, line: str) -> None:
        weight = _WEIGHT.search(line, 1) if line[-1] == "}" else None
        if weight:
            line = line[: weight.start()].rstrip(", \t")
        if line.startswith("{") and line.endswith("}"):
            self._add_sparse(line[1:-1].strip())
        else:
            self._add_dense(line)
        self.weights.append(float(weight[1]) if weight else 1.0)
        self.numbers.append(number)

    def _add_dense(self, line: str) -> None:
        is_plain = not any(mark in line for mark in "'\" \t")
        tokens = line.split(",") if is_plain else tokens_of(line, spaces_separate=False)
        if len(tokens) != self.width:
            tokens = tokens_of(line, spaces_separate=True)
        if len(tokens) != self.width:
            raise ValueError(f"it has {len(tokens):,} values for {self.width:,} attributes")
        self.dense_rows.append(len(self.numbers))
        self.dense.append(list(map(intern, tokens)))

    def _add_sparse(self, cells: str) -> None:
        if (row := len(self.numbers)) * self.width > _MOST_SPARSE_CELLS:
            raise ValueError(f"the sparse rows stand for over {_MOST_SPARSE_CELLS:,} cells")
        for cell in _SPARSE_CELL.finditer(cells):
            if cell[3] or int(cell[1]) >= self.width:
                raise ValueError("a sparse row must pair attributes' numbers, from 0, with values")
            self.sparse.setdefault(int(cell[1]), {})[row] = intern(cell[2])

    def columns(self, attributes: list[Attribute]) -> Iterator[Any]:
        dense = np.array(self.dense, object).reshape(-1, self.width)
        for k, attribute in enumerate(attributes):
            sparse = self.sparse.get(k, {})
            given = np.append(dense[:, k], np.array([*sparse.values(), attribute.omitted], object))
            places, tokens = pd.factorize(given)
            codes = np.full(len(self.numbers), places[-1])
            codes[self.dense_rows + list(sparse)] = places[:-1]
            values, undeclared = attribute.read(tokens)
            if len(rows := np.flatnonzero(undeclared[codes])):
                cause = (
                    f"{quoted(tokens[codes[rows[0]]])} is not as {attribute.name!r} was declared"
                )
                raise _invalid(self.numbers[rows[0]], cause)
            is_sparse = attribute.kind == "numeric" and not self.dense
            yield pd.arrays.SparseArray(values[codes], fill_value=0) if is_sparse else values[codes]


def read_arff(file: IO[str]) -> Source:
    lines, notes = _lines(file), ["Read as ARFF."]
    attributes = _attributes(lines)
    rows = _Rows(len(attributes))
    for number, line in lines:
        try:
            rows.add(number, line)
        except ValueError as error:
            raise _invalid(number, error) from None
    names = told_apart([attribute.name for attribute in attributes], notes)
    frame = pd.DataFrame(dict(zip(names, rows.columns(attributes), strict=True)), copy=False)
    return with_weights(frame, np.array(rows.weights), notes)
