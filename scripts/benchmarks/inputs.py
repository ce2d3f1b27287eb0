"""The user's own inputs, and generated ones."""
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

ROOT = Path(__file__).resolve().parents[2]
MAKE_INPUT = ROOT.parent / "shared/bench/make-input"
KINDS = ["kineto", "xspace", "perf", "dwarf"]
SQL = ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000) "
       "SELECT count(DISTINCT hex(randomblob(8))) FROM n")


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


@dataclass(frozen=True)
class Inputs:
    own: dict[str, Path]  # by kind
    folder: Optional[Path]  # for generated ones
    scale: float
    scratch: Path

    def generated(self, kind: str, scale: float) -> Path:
        if kind == "dwarf":
            return self.recorded(scale)
        return Path(subprocess.check_output([str(MAKE_INPUT), kind, str(self.folder), f"{scale:g}"], text=True).strip())

    def recorded(self, scale: float) -> Path:
        """sqlite3, with the largest copies of its stack."""
        path = Path(self.folder or self.scratch) / f"dwarf-x{scale:g}.data"
        if not path.exists():
            subprocess.run(["perf", "record", "-q", "-F", "999", "--call-graph", "dwarf,65528", "-z", "-o", str(path),
                            "sqlite3", ":memory:", *[SQL] * max(round(2 * scale), 1)],
                           stdout=subprocess.DEVNULL, check=True)
        return path

    def has(self, kind: str) -> bool:
        return kind in self.own or self.folder is not None

    def given(self, kind: str) -> Path:
        return self.own.get(kind) or self.generated(kind, self.scale)

    def plain(self, kind: str) -> Path:
        path = self.given(kind)
        return self.through_gzip(path, "-d", f"{kind}-{path.stem}") if path.is_file() and is_gzipped(path) else path

    def linked(self, kind: str) -> Path:
        """A folder of links to the input's files, for a command that writes beside them."""
        folder = self.scratch / f"{kind}-linked"
        if not folder.exists():
            shutil.copytree(self.given(kind), folder, copy_function=os.symlink)
        return folder

    def gzipped(self, kind: str) -> Path:
        path = self.given(kind)
        return path if is_gzipped(path) else self.through_gzip(path, "-6", f"{kind}-{path.name}.gz")

    def through_gzip(self, source: Path, option: str, name: str) -> Path:
        target = self.scratch / name
        if not target.exists():
            with source.open("rb") as reading, target.open("wb") as writing:
                subprocess.run(["gzip", option], stdin=reading, stdout=writing, check=True)
        return target
