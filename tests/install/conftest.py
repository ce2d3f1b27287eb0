"""The packages, built once."""
import pytest

from support.cli import ROOT
from support.programs import output_of


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """The path of the .deb, beside which lie the others."""
    return output_of(ROOT / "scripts/package", tmp_path_factory.mktemp("package")).strip()
