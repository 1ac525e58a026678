"""CSV files as people and spreadsheets save them."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from penwatch.errors import PenwatchError


def plain(word: object) -> str:
    """Letter case does not matter, nor whether words are joined by a space, - or _."""
    return re.sub(r"[\s_-]+", "_", str(word).strip().lower())


@dataclass(frozen=True)
class Row:
    where: str
    cells: dict[str, str]
    separator: str

    def text(self, column: str) -> str:
        return self.cells.get(column, "").strip()

    def number(self, column: str) -> float:
        if self.separator == "," and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", self.text(column)):
            raise self.fault(
                f"{self.text(column)} could be thousands or decimals; write it with no comma"
            )
        try:
            value = float(self.text(column).replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.fault(f"{column} must be a number, not {self.text(column)!r}")
        return value

    def fault(self, reason: str) -> PenwatchError:
        return PenwatchError(f"{self.where}: {reason}")


def read_table(path: Path, needed: Sequence[str]) -> Iterator[Row]:
    """The rows below the first line that names every `needed` column, by plain names."""
    if not path.is_file():
        raise PenwatchError(f"{path} does not exist")
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        try:
            above, separator, names = next(_headers(file, needed))
        except StopIteration, csv.Error:
            raise PenwatchError(
                f"{path} needs to be UTF-8 text with the columns {', '.join(needed)}"
            ) from None
        if twice := [name for name in needed if names.count(name) > 1]:
            raise PenwatchError(f"{path} has two columns called {twice[0]}")
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                row = Row(
                    f"{path}, line {above + reader.line_num}",
                    dict(zip(names, cells, strict=False)),
                    separator,
                )
                if "".join(cells).strip() and not re.match(r"#(\s|[a-z#]|$)", cells[0]):
                    if "".join(cells[len(names) :]).strip():
                        raise row.fault("it has more cells than the header")
                    yield row
        except csv.Error as error:
            raise PenwatchError(f"{path}, line {above + reader.line_num}: {error}") from error


def _headers(lines: Iterator[str], needed: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in enumerate(lines, 1):
        for separator in ",;\t|":
            names = [
                *map(
                    plain, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                )
            ]
            if {*needed} <= {*names}:
                yield number, separator, names
