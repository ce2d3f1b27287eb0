"""Perfetto's importer finds the layout in cycles, labelled as one."""
import pytest

from support import perfetto
from support.measures import KERNEL, dispatch, trace

SLICES = """
    SELECT slice.name, ts, dur, depth, coalesce(thread.name, track.name) AS track,
      coalesce(extract_arg(arg_set_id, 'debug.cycles'), extract_arg(arg_set_id, 'args.cycles')) AS cycles
    FROM slice JOIN track ON track.id = track_id
    LEFT JOIN thread_track ON thread_track.id = track_id LEFT JOIN thread USING (utid) ORDER BY ts"""


@pytest.mark.parametrize("name", ["out.pftrace", "out.json"])
def test_layout_lies_after_real_time(sonde, name):
    sonde.run("convert", "-o", name, sonde.write("in.json", trace(dispatch(0), dispatch(1), events=[KERNEL])))
    assert perfetto.import_errors(sonde.folder / name) == []
    real, *layout = perfetto.query(sonde.folder / name, SLICES)
    assert (real["name"], real["dur"]) == ("inference", 10000)
    assert all(row["ts"] > real["ts"] + real["dur"] for row in layout)
    assert all(row["dur"] == row["cycles"] and row["depth"] == 0 for row in layout)
    tracks = {}
    for row in layout:
        tracks.setdefault(row["track"], []).append(row["dur"])
    assert tracks == {"Dispatches (cycles)": [400] * 2, "Cascades (cycles)": [340, 60] * 2,
                      "Chains (cycles)": [100, 40, 200, 60] * 2, "Stripes (cycles)": [100, 40, 200, 60] * 2}
