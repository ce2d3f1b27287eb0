"""Go's pprof finds the totals that Sonde reports."""
import re
from collections import defaultdict

from support.peers import location, run_offline

ROW = re.compile(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+% +(.*?)(?: \((?:partial-)?inline\))?$", re.MULTILINE)


def top(profile, sample_type):
    """The total, and each function's own and inclusive figures."""
    output = run_offline(location("PPROF"), "-top", "-nodefraction=0", "-symbolize=none", "-unit=ns",
                         f"-sample_index={sample_type}", profile)
    rows = ROW.findall(output)
    return (int(re.search(r"of (\d+)(?:ns)? total", output)[1]),
            {name: int(own) for own, _, name in rows}, {name: int(total) for _, total, name in rows})


def check(profile, sample_type, total, rows, measure):
    """pprof joins functions of one name in different modules, so their inclusive figure has only bounds."""
    by_name = defaultdict(list)
    for row in rows:
        by_name[row["name"]].append(row)
    found_total, own, inclusive = top(profile, sample_type)
    assert found_total == total
    assert own == {name: sum(row[f"self_{measure}"] for row in same) for name, same in by_name.items()}
    for name, same in by_name.items():
        figures = [row[f"total_{measure}"] for row in same]
        assert max(figures) <= inclusive[name] <= sum(figures), name


def test_totals_of_each_function(sonde, recording):
    sonde.run("convert", recording, "-o", "out.pprof")
    profile, events, hot = sonde.folder / "out.pprof", sonde.rows("events", recording), sonde.rows("hot", recording)
    assert any("work::spin" in row["name"] for row in hot)
    check(profile, "samples", sum(event["samples"] for event in events), hot, "samples")
    for event in events:
        rows = [row for row in hot if row["event"] == event["event"]]
        check(profile, event["event"], event["weight"], rows, "weight")
