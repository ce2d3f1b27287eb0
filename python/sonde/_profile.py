"""A profile, and the questions that it answers."""
from __future__ import annotations

import html
import os
import re
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Union

from ._errors import InputError, UsageError, notes_in
from ._page import Page
from ._program import flags
from ._session import Answer, Session, run_alone

# It is imported where it is used, since the command would otherwise wait for it too.
if TYPE_CHECKING:
    import pyarrow

PathName = Union[str, "os.PathLike[str]"]


def tables_in(answer: Answer) -> dict[str, pyarrow.Table]:
    import pyarrow
    source, tables = pyarrow.BufferReader(answer.output), {}
    while source.tell() < source.size():
        table = pyarrow.ipc.open_stream(source).read_all()
        tables[table.schema.metadata[b"sonde.table"].decode()] = table
    return tables


def only_table(answer: Answer) -> pyarrow.Table:
    first, *others = tables_in(answer).values()
    if others:
        raise UsageError("that names several reports", "ask for one at a time")
    return first


class Profile:
    """Inputs that a child process has loaded. That ends with `close`, a `with` block, or this object.

    Every method also takes the selection's keywords, which replace those given to `open`."""

    def __init__(self, paths: Sequence[PathName], options: Mapping[str, object]) -> None:
        self.paths = [os.fspath(path) for path in paths]
        self.options = dict(options)
        self._folder = os.getcwd()
        self._warned: set[str] = set()
        self._session = Session([*flags(options), "--", *self.paths])
        self._warn(self._session.said)

    def _warn(self, said: str) -> None:
        for note in notes_in(said):
            if str(note) not in self._warned:
                self._warned.add(str(note))
                warnings.warn(note, stacklevel=4)

    def _run(self, command: str, options: Mapping[str, object], *operands: str, **fixed: object) -> Answer:
        words = flags({**self.options, **options, **fixed})
        answer = self._session.run([command, *words, "--", *operands, *self.paths])
        self._warn(answer.said)
        return answer

    def report(self, name: str, /, by: str | None = None, **options: object) -> pyarrow.Table:
        """All the rows of a report, such as `report("work", by="op")`."""
        return only_table(self._run("report", options, report=name, by=by, format="arrow"))

    def query(self, sql: str, /, **options: object) -> pyarrow.Table:
        """The result of one statement of SQLite's SQL on the `tables`."""
        return only_table(self._run("query", options, sql, format="arrow"))

    @property
    def tables(self) -> list[str]:
        schema = bytes(self._session.run(["query", "--schema"]).output).decode()
        return re.findall(r"^CREATE TABLE (\w+)", schema, re.MULTILINE)

    def table(self, name: str, /, **options: object) -> pyarrow.Table:
        """One of the `tables`, whole."""
        return only_table(self._run("query", options, table=name, format="arrow"))

    def summary(self, **options: object) -> pyarrow.Table:
        """The findings, alarms first: `code`, `alarm`, `text` and `command`. `print(profile)` shows them for people."""
        return tables_in(self._run("report", options, format="arrow"))["findings"]

    def what_if(self, faster: Mapping[str, float] | None = None, **changes: object) -> pyarrow.Table:
        """The time of a step after changes such as `faster={"gemm*": 2}` or `host_faster=1.5`.

        With none, the likely fixes, best first."""
        return only_table(self._run("what-if", changes, faster=faster, format="arrow"))

    def view(self, height: int = 720, **options: object) -> Page:
        """The page, with its swimlanes, flame graph and reports."""
        return Page(bytes(self._run("convert", options, output="-", format="html").output).decode(), height)

    def convert(self, path: PathName, /, **options: object) -> None:
        """Writes it in the format that the path's extension names, or `format`."""
        self._run("convert", options, output=os.path.join(os.getcwd(), path))

    def to_parquet(self, folder: PathName, /, **options: object) -> None:
        """Writes FOLDER/TABLE/input_id=N/part-0.parquet. It appears whole, and replaces only an older export."""
        import pyarrow

        from ._parquet import holds_only_tables, write_partitions
        target, tables = Path(folder).resolve(), self.tables
        if target.exists() and not (target.is_dir() and holds_only_tables(target, tables)):
            raise InputError(f"{folder}: it holds files that are no part of an older export",
                             "name a new or empty folder")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".sonde-", dir=target.parent) as scratch:
            for name in tables:
                output = self._run("query", options, table=name, format="arrow").output
                write_partitions(pyarrow.ipc.open_stream(pyarrow.BufferReader(output)), Path(scratch, "new", name))
            if target.exists():
                target.rename(Path(scratch, "old"))
            Path(scratch, "new").rename(target)

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Profile:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        words = [*map(repr, self.paths), *(f"{name}={value!r}" for name, value in self.options.items())]
        return f"sonde.open({', '.join(words)})"

    def __str__(self) -> str:
        return bytes(self._run("report", {}).output).decode()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        text = str(self)
        return {"text/plain": text, "text/html": f'<pre style="white-space: pre-wrap">{html.escape(text)}</pre>'}


def open(*paths: PathName, **options: object) -> Profile:
    """Loads profiles, or folders or archives of them. The keywords are the selection, and how to read."""
    return Profile(paths, options)


def side_of(side: Profile | PathName) -> tuple[str, Mapping[str, object]]:
    if not isinstance(side, Profile):
        return os.fspath(side), {}
    if len(side.paths) != 1:
        raise UsageError("each side of a diff is one path", "put several runs or ranks in a folder")
    return side.paths[0] if side._folder == os.getcwd() else os.path.join(side._folder, side.paths[0]), side.options


def diff(before: Profile | PathName, after: Profile | PathName, report: str | None = None, by: str | None = None,
         **options: object) -> pyarrow.Table:
    """What changed in a report, or in all that fit. The rows with `is_total` come first."""
    import pyarrow
    (first, selection), (second, other_selection) = side_of(before), side_of(after)
    if isinstance(before, Profile) and isinstance(after, Profile) and selection != other_selection:
        raise UsageError("the two profiles were opened with different options", "open both with the same")
    words = flags({**selection, **other_selection, **options, "report": report, "by": by, "format": "arrow"})
    answer = run_alone(["diff", *words, "--", first, second])
    for note in notes_in(answer.said):
        warnings.warn(note, stacklevel=2)
    tables = [table.append_column("is_total", pyarrow.repeat(name == "totals", len(table)))
              for name, table in tables_in(answer).items()]
    return pyarrow.concat_tables(tables, promote_options="permissive").replace_schema_metadata()
