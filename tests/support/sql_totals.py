"""The built-in reports' totals, and the SQL that must give the same, in SQLite and DuckDB alike."""
import json
from typing import NamedTuple

from support import measures
from support.timelines import document, event, tangle, training


class Total(NamedTuple):
    report: str
    keys: str     # the report's columns that name a row
    figures: str  # and those that are compared. The SQL gives the keys and then the figures
    sql: str
    by: str = ""


def work_by(key, column):
    """The report gives a kernel no cost that it shares with others."""
    aggregate = {"kernel": "name", "category": "class"}.get(key, "NULL")
    return Total("work", "name", "count total_ns" + " flops bytes" * (key != "kernel"), f"""
        SELECT name, sum(n), sum(ns){", sum(flops), sum(bytes)" * (key != "kernel")} FROM (
          SELECT {column} AS name, 1 AS n, duration_ns AS ns, flops, bytes FROM work UNION ALL
          SELECT {aggregate}, count, total_ns, NULL, NULL FROM aggregate WHERE is_work = 1) GROUP BY 1""", key)


TOTALS = [
    Total("info", "format", "span_ns tracks slices flows samples lost_samples", """
        SELECT format, span_ns, (SELECT count(*) FROM track WHERE input_id = input.id),
          (SELECT count(*) FROM slice WHERE input_id = input.id), (SELECT count(*) FROM flow WHERE input_id = input.id),
          (SELECT count(*) FROM sample WHERE input_id = input.id), lost_samples FROM input"""),
    Total("slices", "name side class", "count total_ns self_ns", """
        SELECT name, side, class, count(*), sum(duration_ns), sum(self_ns) FROM slice GROUP BY 1, 2, 3
        UNION ALL SELECT name, side, class, count, total_ns, self_ns FROM aggregate"""),
    Total("tracks", "group track", "slices", """
        SELECT t.group_name, t.name, count(s.id) FROM track t LEFT JOIN slice s ON s.track_id = t.id GROUP BY 1, 2"""),
    work_by("kernel", "name"),
    *(work_by(key, key) for key in ("op", "category", "scope", "source")),
    work_by("shape", "coalesce(op || ' ' || shape, shape)"),
    Total("launches", "name", "count queued_ns", """
        SELECT name, count(*), sum(queued_ns) FROM work WHERE launch_id IS NOT NULL GROUP BY 1"""),
    Total("steps", "step", "duration_ns", "SELECT step, max(duration_ns) FROM step GROUP BY input_id, step"),
    Total("rounds", "round", "setup_ns work_ns teardown_ns", "SELECT round, setup_ns, work_ns, teardown_ns FROM round"),
    Total("events", "event", "samples weight", """
        SELECT e.name, count(s.time_ns), sum(weight)
        FROM event e LEFT JOIN sample s ON s.event = e.name AND s.input_id = e.input_id GROUP BY 1"""),
    Total("hot", "event name module", "self_samples self_weight total_samples total_weight", """
        WITH RECURSIVE above(leaf, id) AS (
          SELECT DISTINCT stack_id, stack_id FROM sample UNION ALL
          SELECT leaf, caller_id FROM above JOIN stack USING (id) WHERE caller_id IS NOT NULL),
        seen AS (SELECT leaf, frame.function, frame.module, max(CASE WHEN leaf = above.id THEN 1 ELSE 0 END) AS own
          FROM above JOIN stack USING (id) JOIN frame ON frame.id = frame_id GROUP BY 1, 2, 3)
        SELECT event, seen.function, seen.module, sum(own), sum(own * weight), count(*), sum(weight)
        FROM seen JOIN sample ON stack_id = leaf GROUP BY 1, 2, 3""", "function"),
    Total("memory", "pool", "peak_bytes allocations frees allocated_bytes", """
        SELECT pool, max(CASE WHEN live_bytes > 0 THEN live_bytes ELSE 0 END),
          count(*) FILTER (WHERE kind = 'allocate'),
          count(*) FILTER (WHERE kind = 'free'), sum(bytes) FILTER (WHERE kind = 'allocate')
        FROM allocation GROUP BY input_id, pool""", "pool"),
    Total("leaks", "pool site", "bytes", """
        SELECT pool, site, bytes FROM allocation WHERE leaked = 1
        UNION ALL SELECT NULL, NULL, NULL FROM input WHERE leak_check = 'unknown'"""),
    Total("cycles", "pipeline dispatch stripe chain", "cycles",
          "SELECT pipeline, dispatch, stripe, chain, cycles FROM stripe", "stripe"),
]


def as_exported(text):
    """A text as the CSV export writes it."""
    text = text.replace("\n", r"\n").replace("\r", r"\r").replace("\0", r"\0")
    return "'" + text if text.startswith(tuple("=+-@\t")) else text


def added_up(total, rows, spell=str):
    count, sums = len(total.keys.split()), {}
    for row in map(list, rows):
        key = tuple(spell(value) if isinstance(value, str) else value for value in row[:count])
        sums[key] = [int(new or 0) + old for new, old in zip(row[count:], sums.get(key, [0] * len(row)))]
    return sums


def reported(sonde, *arguments):
    """Each total, with its rows from the built-in report."""
    plain = ",".join(total.report for total in TOTALS if not total.by)
    tables = sonde.tables(plain, *arguments)
    for total in TOTALS:
        rows = sonde.rows(total.report, "--by", total.by, *arguments) if total.by else tables[total.report]
        yield total, [[row[column] for column in f"{total.keys} {total.figures}".split()] for row in rows]


def query(sonde, sql, *arguments, **options):
    """The rows, as tuples."""
    output = sonde.run("query", "--format", "json", sql, *arguments, **options).stdout
    return [tuple(row.values()) for row in json.loads(output)["reports"]["query"]]


AWKWARD_NAMES = ['say "a, b"', "two\nlines", "=SUM(A1)", "back\\slash", "na\u00efve"]


def write_profiles(sonde):
    """A folder of inputs with slices, work, steps, counters, allocations and cycles."""
    memory = [{"ph": "i", "name": "[memory]", "pid": 100, "tid": 1, "ts": 1_000_025 + at,
               "args": {"Device Type": 1, "Device Id": 0, "Addr": 4096, "Bytes": size, "Total Allocated": max(size, 0)}}
              for at, size in ((0, 512), (900, -512))]
    counter = {"ph": "C", "name": "heat", "pid": 100, "ts": 1_000_100, "args": {"value": 2}}
    awkward = [event(name, 600 + at, 1) for at, name in enumerate(AWKWARD_NAMES)]
    sonde.write("profiles/a.json", document([*training(), *memory, counter, *awkward]))
    sonde.write("profiles/b.json", document(tangle(1, 400)))
    sonde.write("profiles/c.json", measures.trace(measures.dispatch(), measures.dispatch(1)))
    return sonde.folder / "profiles"
