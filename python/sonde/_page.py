"""Sonde's page, for a notebook or a browser."""
from __future__ import annotations

import html
import os
from pathlib import Path


class Page:
    """The whole page, which needs no server. A notebook shows it in a frame, and saves it with the cell."""

    def __init__(self, text: str, height: int) -> None:
        self.text, self.height = text, height

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.text, encoding="utf-8")

    def __repr__(self) -> str:
        return f"<sonde.Page of {len(self.text):,} characters: show it in a notebook, or save() it>"

    def _repr_html_(self) -> str:
        return (f'<iframe title="Sonde" sandbox="allow-scripts allow-downloads" srcdoc="{html.escape(self.text)}" '
                f'style="width: 100%; height: {self.height:d}px; border: 0"></iframe>')
