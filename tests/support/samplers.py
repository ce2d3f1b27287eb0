"""One small profile in each of other samplers' formats. In all, main calls parse for 3 samples and draw for 1."""
from support.protobuf import field, varint

FOLDED = "main (app.py:9);parse (app.py:2) 2\nmain (app.py:9);parse (app.py:3) 1\nmain (app.py:10);größe (ui.py:5) 1\n"

SPEEDSCOPE = {
    "$schema": "https://www.speedscope.app/file-format-schema.json",
    "shared": {"frames": [{"name": "main", "file": "app.py", "line": 9}, {"name": "parse"}, {"name": "draw"}]},
    "profiles": [
        {"type": "sampled", "name": "first", "unit": "milliseconds", "samples": [[0, 1], [0, 2]], "weights": [3, 1]},
        {"type": "evented", "name": "second", "unit": "microseconds", "events": [
            {"type": kind, "frame": frame, "at": at}
            for kind, frame, at in [("O", 0, 0), ("O", 1, 5), ("C", 1, 35), ("C", 0, 40)]]}]}


def call(number, name, line, *children):
    return {"id": number,
            "callFrame": {"functionName": name, "url": "file:///app.js" * (line >= 0), "lineNumber": line},
            "children": children}


CPUPROFILE = {"nodes": [call(1, "(root)", -1, 2), call(2, "main", 0, 3, 4), call(3, "parse", 4), call(4, "", 8)],
              "startTime": 1000, "endTime": 1500, "samples": [3, 3, 4, 3], "timeDeltas": [100, 100, 100, 100]}


def message(*values):
    return b"".join(field(number, value) for number, value in enumerate(values, 1))


def pprof(types=((1, 2), (3, 4))):
    """As Go writes it, with packed numbers. parse is inlined into main."""
    strings = ["", "samples", "count", "cpu", "nanoseconds", "main", "parse", "draw", "app.go", "/bin/app"]
    samples = [([1], [3, 30_000_000]), ([3, 2], [1, 10_000_000])]
    locations = [(1, [(2, 21), (1, 7)]), (2, [(1, 8)]), (3, [(3, 30)])]
    return b"".join([
        *(field(1, message(*names)) for names in types),
        *(field(2, message(*(b"".join(map(varint, numbers)) for numbers in sample))) for sample in samples),
        field(3, message(1, 0x1000, 0x2000, 0, 9)),
        *(field(4, message(number, 1, 0x1000 + number) + b"".join(field(4, message(*line)) for line in lines))
          for number, lines in locations),
        *(field(5, message(number, 4 + number, 4 + number, 8)) for number in (1, 2, 3)),
        *(field(6, text) for text in strings)])
