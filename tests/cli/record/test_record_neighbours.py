"""Several Sondes on one device, as with one for each rank of a job. None may take another's run for abandoned."""
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.cli import PROGRAM
from support.machine import require_namespaces

pytestmark = pytest.mark.usefixtures("real_perf")

# Stands in for a tool of the journal. Another host tries to restore the device before the tool runs, and after.
WATCHED_TOOL = """#!/bin/sh
look() {{
  PATH='{path}' XDG_STATE_HOME='{folder}/other' timeout -s KILL 20 '{sonde}' restore --on local
  echo "status $?"
}} >>'{folder}/seen' 2>&1 </dev/null
# A guard looks about it once a second.
for closed in "$SONDE_RUN_ROOT"/*/journal/closed; do
  if [ -e "$closed" ] && [ ! -e '{folder}/waited' ]; then : >'{folder}/waited' && sleep 1.5; fi
done
look
{run} '{tool}' "$@"
set -- $?
look
exit "$1"
"""


@pytest.fixture(autouse=True)
def run_root(tmp_path_factory, monkeypatch):
    root = tmp_path_factory.mktemp("root")
    monkeypatch.setenv("SONDE_RUN_ROOT", str(root))
    yield root
    assert not list(root.iterdir())


@pytest.mark.parametrize("tool", ["setsid", "mv", "rm"])
def test_a_recording_is_left_alone_from_its_first_step_to_its_last(sonde, tool):
    sonde.write(f"bin/{tool}", WATCHED_TOOL.format(
        path=os.environ["PATH"], folder=sonde.folder, sonde=PROGRAM, tool=shutil.which(tool),
        run="exec" if tool == "setsid" else "")).chmod(0o755)
    path = f"{sonde.folder}/bin:{os.environ['PATH']}"
    sonde.run("record", "-o", "run", "--", "true", env={**os.environ, "PATH": path})
    seen = (sonde.folder / "seen").read_text()
    assert "still holds its lease" in seen and "is as it was found" not in seen
    assert {line for line in seen.splitlines() if line.startswith("status")} == {"status 0"}


def test_recordings_begin_and_end_side_by_side(sonde):
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda number: sonde.run("record", "-o", f"run{number}", "--", "true"), range(12)))
    assert not [result.stderr for result in results if "an interrupted recording" in result.stderr]


def test_a_recording_in_another_container_is_left_alone(sonde):
    """Containers often share /var/tmp, and cannot see each other's processes."""
    require_namespaces()
    neighbour = ["unshare", "--pid", "--fork", "--mount-proc", PROGRAM, "record", "-o", "inner", "--", "true"]
    result = sonde.run("record", "-o", "outer", "--", *neighbour)
    # Whole phrases, since the summary names whichever functions were sampled.
    assert "an interrupted recording" not in result.stderr and "holds its lease" not in result.stderr
