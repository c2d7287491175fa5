"""Text in which no line may pass the limit, however small the file that unpacks to it."""

import io
from itertools import count
from typing import NoReturn

from pymoo_sparrow.data.files.source import MAX_LINE


class BoundedText(io.TextIOWrapper):
    _open_line = 0  # the characters that `read` has given since a line ended

    def read(self, size: int | None = -1) -> str:
        block = super().read(size)
        first, last = block.find("\n"), block.rfind("\n")
        if self._open_line + (len(block) if first < 0 else first) >= MAX_LINE:
            self._refuse()
        self._open_line = len(block) - last - 1 + (self._open_line if last < 0 else 0)
        return block

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        line = super().readline(MAX_LINE)
        if len(line) == MAX_LINE:
            self._refuse()
        return line

    def seek(self, position: int, whence: int = 0) -> int:
        self._open_line = 0
        return super().seek(position, whence)

    def _refuse(self) -> NoReturn:
        self.seek(0)
        for number in count(1):
            if len(super().readline(MAX_LINE)) in (0, MAX_LINE):
                raise ValueError(f"line {number:,} is longer than {MAX_LINE:,} characters")
        raise AssertionError
