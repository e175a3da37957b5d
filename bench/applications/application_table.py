"""Read a tab-separated table of applications, which has one reference recipe per row."""

import csv
import math
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

COLUMNS = ("name", "sources", "prefix", "rtol", "arguments", "recipe")


class InputError(Exception):
    """A table or a program cannot be used."""


@dataclass
class Application:
    """The rows that share a name. Equality ignores the recipes."""

    name: str
    sources: list[str]
    prefix: str
    rtol: float
    arguments: list[str]
    recipes: list[str] = field(default_factory=list, compare=False)


def parse_row(header: list[str], cells: list[str]) -> Application:
    if len(cells) > len(header):
        raise ValueError(f"the row has {len(cells)} cells, but the header has {len(header)}")
    # Editors strip the trailing tab of a row without a recipe.
    if len(cells) < len(header) - (header[-1] == "recipe"):
        raise ValueError(f"the row has {len(cells)} of {len(header)} tab-separated cells")
    row = {"recipe": ""} | {column: cell.strip() for column, cell in zip(header, cells)}
    if not re.fullmatch(r"\w[\w.+-]*", row["name"]):
        raise ValueError(f"name {row['name']!r} must consist of letters, digits and _.+-")
    if not row["sources"]:
        raise ValueError("sources is empty")
    try:
        rtol = float(row["rtol"])
    except ValueError:
        rtol = math.nan
    if not 0 < rtol < 1:
        raise ValueError(f"rtol {row['rtol']!r} is not a number between 0 and 1")
    if row["recipe"] and not row["recipe"].startswith("-"):
        raise ValueError(f"recipe {row['recipe']!r} does not start with a PETSc option")
    recipes = [row["recipe"]] if row["recipe"] else []
    arguments = shlex.split(row["arguments"])
    return Application(row["name"], row["sources"].split(), row["prefix"], rtol, arguments, recipes)


def read_applications(path: Path) -> list[Application]:
    with path.open(newline="", errors="replace") as file:
        header, *rows = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)) or [[]]
    if missing_columns := [column for column in COLUMNS if column not in header]:
        raise InputError(f"{path}:1: the tab-separated header lacks {', '.join(missing_columns)}")
    applications: dict[str, Application] = {}
    for line_number, cells in enumerate(rows, start=2):
        if not cells:
            continue
        try:
            row = parse_row(header, cells)
        except ValueError as error:
            raise InputError(f"{path}:{line_number}: {error}") from error
        application = applications.setdefault(row.name, row)
        if application != row:
            raise InputError(
                f"{path}:{line_number}: the rows named {row.name} may differ only in their recipe"
            )
        if application is not row:
            application.recipes += row.recipes
    return list(applications.values())
