"""Running sonde as a user would."""
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("SONDE", ROOT / "build/sonde")).resolve())


class Sonde:
    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments, status=0, timeout=120, **options):
        """Checks the exit status unless it is None. Output is text; `input` is bytes."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("cwd", self.folder)
        result = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, timeout=timeout, **options)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode(errors="replace")
        assert status is None or result.returncode == status, result.stderr
        return result

    def tables(self, reports, *arguments, without=(), **options):
        """The rows of each of the comma-separated reports, less the columns in `without`."""
        output = self.run("report", "-r", reports, "--format", "json", *arguments, **options).stdout
        return {name: [{key: value for key, value in row.items() if key not in without} for row in rows]
                for name, rows in json.loads(output)["reports"].items()}

    def rows(self, report, *arguments, **options):
        return self.tables(report, *arguments, **options)[report]

    def column(self, report, column, *arguments, key="name", **options):
        """One column by another, added up over rows that share a key."""
        totals = {}
        for row in self.rows(report, *arguments, **options):
            totals[row[key]] = totals[row[key]] + row[column] if row[key] in totals else row[column]
        return totals

    def notes(self, *arguments, **options):
        return {row["code"]: row for row in self.rows("notes", *arguments, **options)}

    def query(self, sql, *arguments, **options):
        return json.loads(self.run("query", "--format", "json", sql, *arguments, **options).stdout)["reports"]["query"]

    def folded(self, *arguments, **options):
        output = self.run("convert", "--format", "folded", "-o", "-", *arguments, **options).stdout
        return {stack: int(value) for stack, _, value in (line.rpartition(" ") for line in output.splitlines())}

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path
