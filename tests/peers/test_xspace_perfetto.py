"""What of an XSpace shows only in a timeline, as Perfetto's importer sees it."""
from support import perfetto
from support.xspace import Plane, Ref, environment, space


def query(sonde, sql, *files):
    paths = [sonde.write(f"{index}.xplane.pb", data) for index, data in enumerate(files)]
    sonde.run("convert", "-o", "out.pftrace", *paths)
    return [tuple(row.values()) for row in perfetto.query(sonde.folder / "out.pftrace", sql)]


def test_stats_are_arguments(sonde):
    host = Plane("/host:CPU")
    host.kind("%op = f32[]", display="op", kept=1, replaced=2)
    host.line("main", host.event("%op = f32[]", 0, 5, replaced=-3, real=0.5, text=Ref("shared"), raw=b"\x01\xff",
                                 twice=["a", "b"]))
    found = dict(query(sonde, "SELECT key, display_value FROM slice JOIN args USING (arg_set_id)", space(host)))
    expected = {"kept": "1", "replaced": "-3", "real": "0.5", "text": "shared", "raw": "01ff", "twice": "a",
                "long_name": "%op = f32[]"}
    assert {key: found[f"debug.{key}"] for key in expected} == expected
    assert "b" in found.values()


def test_counters_and_allocations(sonde):
    host, tpu = Plane("/host:CPU"), Plane("/device:TPU:0")
    host.line("main",
              host.event("MemoryAllocation", 0, allocator_name="bfc", allocation_bytes=256, bytes_allocated=1256),
              host.event("MemoryDeallocation", 9, allocator_name="bfc", bytes_allocated=1000))
    tpu.line("_counters_", tpu.event("power", 2, watts=3.5), tpu.event("power", 4, watts=7))
    rows = query(sonde, "SELECT name, value FROM counter JOIN counter_track t ON t.id = track_id ORDER BY ts",
                 space(host, tpu))
    assert [value for name, value in rows if name == "power: watts"] == [3.5, 7]
    assert [value for name, value in rows if "bfc" in name] == [1256, 1000]


def test_hosts_line_up_by_wall_time(sonde):
    start, first, second = 1_760_000_000 * 10**9, Plane("/host:CPU"), Plane("/host:CPU")
    first.line("main", first.event("A", 100, 5))
    second.line("main", second.event("B", 0, 5), timestamp=start + 700)
    assert query(sonde, "SELECT max(ts) - min(ts) FROM slice", space(first, environment(start)),
                 space(second)) == [(600,)]
