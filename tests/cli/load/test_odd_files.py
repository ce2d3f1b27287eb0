"""Every format, in every shape in which people pass files on, gives what the clean file gives."""
import codecs
import gzip
import json
import os
import re
import shutil
import subprocess
import tarfile

import pytest

from support import perf_data, samples
from support.archives import tarred, without_libarchive, zipped
from support.cli import Sonde
from support.samples import LANES, SAMPLES, TOPOLOGY, table

TEXT = ["trace-json", "memstat", "pypto", "pypto-machine", "nx", "nx-runner", "folded", "speedscope", "cpuprofile",
        "rocprof-json", "pypto3", "capture"]
ONE_FILE = [name for name in SAMPLES if name not in ("pypto", "pypto3", "nx", "nx-dump", "capture", "summary")]
ODD_NAME = "my run's größe 模型 %s"
APPLE_DOUBLE = b"\0\5\26\7\0\2\0\0Mac OS X        "


def result(sonde, path, **options):
    """Every report, without the inputs' names."""
    reports = "info,slices,work,tracks,steps,hot,events,memory,leaks,cycles,rounds,critical-path,notes"
    return sonde.tables(reports, *flags(path), path, without=["input"], **options)


def flags(path):
    return ["--nx-generation", "g2"] * ("nx-dump" in str(path))


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    made = {}
    for name, build in SAMPLES.items():
        folder = tmp_path_factory.mktemp("clean") / name
        made[name] = folder, build(folder).relative_to(folder), result(Sonde(folder), folder)
    return made


@pytest.fixture
def sample(originals, tmp_path, name):
    """A copy of the folder, the file to name, and the result."""
    folder, file, expected = originals[name]
    copy = shutil.copytree(folder, tmp_path / name)
    return copy, copy / file, expected


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_every_format_has_a_sample_with_something_in_it(sonde, originals):
    known = re.search("formats: (.*)", sonde.run("report", sonde.write("x", "?"), status=3).stderr)[1].split(", ")
    assert {expected["info"][0]["format"] for _, _, expected in originals.values()} == set(known)
    assert all(any(expected[name] for name in ("slices", "hot", "memory", "cycles"))
               for *_, expected in originals.values())
    assert originals["pypto"][2]["info"][0]["flows"] == 6
    assert "capture_failed" in [note["code"] for note in originals["capture"][2]["notes"]]


def windows(text):
    return text.replace("\n", "\r\n")


def as_json(**style):
    return lambda text: (json.dumps(json.loads(text), **style) if text[0] in "[{" else text).encode()


def in_members(data):
    return b"".join(gzip.compress(part) for part in (data[:1], b"", data[1:len(data) // 2], data[len(data) // 2:]))


REWRITES = {
    "mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: windows(text).encode(),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + windows(text + "\n").encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16-gzip": lambda text: in_members(text.encode("utf-16")),
    "utf-32": lambda text: text.encode("utf-32"),
    "sorted": as_json(indent="\t", sort_keys=True),
    "compact": as_json(separators=(",", ":")),
}


def rewrite_text(folder, rewrite):
    texts = [path for path in files_in(folder) if path.suffix in (".json", ".txt", ".log", ".cpuprofile")]
    assert texts
    for path in texts:
        path.write_bytes(REWRITES[rewrite](path.read_text("utf-8")))


@pytest.mark.parametrize("rewrite", REWRITES)
@pytest.mark.parametrize("name", TEXT)
def test_rewritten_text(sonde, sample, rewrite):
    folder, _, expected = sample
    rewrite_text(folder, rewrite)
    found = result(sonde, folder)
    # An NX capture records the sizes of its files.
    found["notes"] = [note for note in found["notes"] if note["code"] != "nx_size_differs"]
    assert found == expected


@pytest.mark.parametrize("name", ["pypto-machine", "nx-runner", "capture", "trace-json"])
def test_whole_numbers_written_with_a_point(sonde, sample):
    folder, _, expected = sample
    path, = folder.glob("*.json")
    path.write_text(re.sub(r'(?<!id)(": \d+)(?=[,}])', r"\1.0", path.read_text("utf-8")), "utf-8")
    assert result(sonde, folder) == expected


@pytest.mark.parametrize("name", ONE_FILE)
def test_a_wrong_extension_gzip_members_and_pipes(sonde, sample):
    _, file, expected = sample
    data = file.read_bytes()
    assert result(sonde, sonde.write("plain.tar.gz", data)) == expected
    assert result(sonde, sonde.write("packed.txt", in_members(data))) == expected
    assert result(sonde, "-", input=data) == expected
    assert result(sonde, "/dev/stdin", input=in_members(data)) == expected


@pytest.mark.parametrize("name", SAMPLES)
def test_compressed_copies_beside_their_files_count_once(sonde, sample):
    folder, _, expected = sample
    subprocess.run(["gzip", "-rk", folder], check=True)
    found = result(sonde, folder)
    found["notes"] = [note for note in found["notes"] if note["code"] != "derived_file_skipped"]
    assert found == expected


def test_another_profile_under_the_compressed_name_counts_too(sonde):
    event = '[{"name": "%s", "ph": "X", "ts": 1, "dur": 2}]'
    sonde.write("run/trace.json", event % "new")
    sonde.write("run/trace.json.gz", gzip.compress(event.encode() % b"old"))
    assert sorted(row["name"] for row in sonde.rows("slices", "run")) == ["new", "old"]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_folder_after_gzip_r_reads_the_same_or_says_how_to_undo_it(sonde, sample, name):
    folder, _, expected = sample
    subprocess.run(["gzip", "-r", folder], check=True)
    advice = {"capture": "gunzip -r", "summary": "gunzip -r", "nx": "gunzip -r", "nx-dump": "decompress it"}.get(name)
    if advice:
        for path in folder, folder.parent:
            assert advice in sonde.run("report", path, status=3).stderr.partition("fix: ")[2]
        subprocess.run(["gunzip", "-r", folder], check=True)
    assert result(sonde, folder) == expected


@pytest.mark.parametrize("name", ["nsys"])
def test_a_compressed_database_says_what_it_lacks(sonde, sample):
    file = sample[1]
    packed = bytearray(gzip.compress(file.read_bytes()))
    sonde.write("run.db.gz", packed)
    sonde.write("run.db-wal.gz", gzip.compress(b""))
    assert "database_unfinished" not in sonde.notes("run.db.gz")
    sonde.write("run.db-wal.gz", gzip.compress(b"\x37\x7f\6\x82" + bytes(28)))
    assert "database_unfinished" in sonde.notes("run.db.gz")
    packed[-5] ^= 1
    assert "checksum" in sonde.notes("-", input=packed)["compression_damaged"]["message"]


@pytest.mark.parametrize("name", SAMPLES)
def test_odd_paths_and_links(sonde, sample, name):
    folder, file, expected = sample
    moved = folder.rename(folder.with_name(name + ODD_NAME))
    file = moved / file.relative_to(folder)
    assert result(sonde, file, env={**os.environ, "LC_ALL": "C"}) == expected
    folder.symlink_to(moved.name)
    assert result(sonde, folder) == expected
    if name != "nx-dump":  # whose name is all that tells its mode
        (sonde.folder / "latest").symlink_to(file)
        assert result(sonde, "latest") == expected


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "nx"])  # which follows no link inside it
def test_links_into_a_store_that_names_files_by_content(sonde, sample):
    folder, _, expected = sample
    for number, path in enumerate(files_in(folder)):
        path.symlink_to(path.rename(sonde.folder / f"blob{number}"))
    assert result(sonde, folder) == expected


def with_apple_files(entries, prefix):
    doubles = {prefix + "/._".join(name.rsplit("/", 1)): APPLE_DOUBLE for name in entries}
    return {**doubles, **entries, f"{ODD_NAME}/.DS_Store": b"\0\0\0\1Bud1"}


ARCHIVES = {
    "macOS zip": lambda entries: zipped(with_apple_files(entries, "__MACOSX/")),
    "macOS tar": lambda entries: tarred(with_apple_files(entries, ""), format=tarfile.PAX_FORMAT),
    "PowerShell zip": lambda entries: zipped({name.replace("/", "\\"): data for name, data in entries.items()}, 0),
    "GBK tar": lambda entries: tarred(entries, format=tarfile.GNU_FORMAT, encoding="gb18030"),
    "tar in a zip": lambda entries: zipped({"artifact.tar.gz": tarred(entries)}),
}


def test_only_an_archive_needs_libarchive(sonde):
    environment, stacks = without_libarchive(sonde.folder), b"main;leaf 3\n"
    assert "leaf" in sonde.run("report", sonde.write("a.folded", stacks), env=environment).stdout
    said = sonde.run("report", sonde.write("a.zip", zipped({"a.folded": stacks})), env=environment, status=3).stderr
    assert "a.zip" in said and "install libarchive" in said


@pytest.mark.parametrize("kind", ARCHIVES)
@pytest.mark.parametrize("name", SAMPLES)
def test_archives(sonde, sample, name, kind):
    folder, _, expected = sample
    entries = {f"{ODD_NAME}/{path.relative_to(folder)}": path.read_bytes() for path in files_in(folder)}
    archive = sonde.write(f"{name}.download", ARCHIVES[kind](entries))
    assert result(sonde, archive, env={**os.environ, "LC_ALL": "C"}) == expected


@pytest.fixture(scope="module")
def decimal_comma(tmp_path_factory):
    """An environment whose numbers are German, without any installed locale."""
    folder = tmp_path_factory.mktemp("locale")
    (folder / "map").write_text("<code_set_name> ASCII\n<escape_char> /\nCHARMAP\n"
                                + "".join(f"<U{code:04X}> /x{code:02x}\n" for code in range(128)) + "END CHARMAP\n")
    (folder / "source").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n')
    subprocess.run(["localedef", "-c", "-f", "./map", "-i", "./source", "./comma"], cwd=folder, capture_output=True)
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("LC_", "LANG"))}
    environment.update(LOCPATH=str(folder), LC_NUMERIC="comma")
    # glibc's newlocale loses its own copy of LOCPATH.
    (folder / "leaks").write_text("leak:__argz_add_sep\n")
    environment["LSAN_OPTIONS"] = f"suppressions={folder}/leaks:print_suppressions=0"
    assert subprocess.check_output(["locale", "decimal_point"], env=environment) == b",\n"
    return environment


@pytest.mark.parametrize("name", SAMPLES)
def test_a_locale_with_a_decimal_comma(sonde, sample, decimal_comma):
    folder, _, expected = sample
    assert result(sonde, folder, env=decimal_comma) == expected


LOG = ("Begin dump machine perf trace:\n"
       f'"tile_fwk aicpu prof: {json.dumps(LANES, separators=(",", ":"))[1:-1]}"\nFinish dump machine perf trace.\n')
COMPAT = [("memstat", "rocsparse-memstat rocsparse_memstat.json"),
          ("pypto", "draw-swim-lane tilefwk_L1_prof_data.json dyn_topo.txt program.json"),
          ("pypto-machine", "machine-perf-trace analyze machine_trace_perf_data_0.json"),
          ("pypto-machine", "machine-perf-trace gen_perfetto machine_trace_perf_data_0.json out.json swimlane.json"),
          ("pypto-machine", "machine-perf-trace parse_log device.log out.json")]


@pytest.mark.parametrize("name, command", COMPAT)
def test_rewritten_inputs_of_compat_commands(sonde, sample, command):
    def outcome(rewrite):
        folder = shutil.copytree(sample[0], sonde.folder / str(rewrite))
        samples.write(folder, "device.log", LOG)
        samples.write(folder, "swimlane.json", {"traceEvents": [{"name": "task", "ph": "X", "ts": 1, "dur": 2}]})
        if rewrite:
            rewrite_text(folder, rewrite)
        before = {path: path.read_bytes() for path in files_in(folder)}
        ran = sonde.run("compat", *command.split(), cwd=folder)
        written = {path.name: json.loads(path.read_bytes()) if path.suffix == ".json" else path.read_bytes()
                   for path in files_in(folder) if path.read_bytes() != before.get(path)}
        return re.sub(f".* time: .*|{re.escape(str(folder))}", "", ran.stdout + ran.stderr), written
    expected = outcome(None)
    for rewrite in REWRITES:
        assert outcome(rewrite) == expected, rewrite


GRID = [row + [""] * (14 - len(row)) for row in TOPOLOGY]
SPREADSHEETS = {
    "semicolons": table(GRID, ";"),
    "tabs": table(GRID, "\t"),
    "spaces": table(TOPOLOGY, "  "),
    "quoted": table([f'"{cell}"' for cell in row] for row in GRID),
    "reversed": table((row[::-1] for row in GRID), ";"),
    "successors first": table(row[11:] + row[:11] for row in GRID),
    "title and blank rows": table([["My graph"], [""] * 14, *GRID, [""] * 14]),
    "a column of remarks": table(['"slow, why?"' if i else "remark", *row] for i, row in enumerate(GRID)),
    "pandas": table([["", *TOPOLOGY[0], "Unnamed: 12", "Unnamed: 13"],
                     *([i, *row[:11], *(f"{id}.0" for id in row[11:])] for i, row in enumerate(TOPOLOGY[1:]))]),
}


@pytest.mark.parametrize("rewrite", SPREADSHEETS)
@pytest.mark.parametrize("name", ["pypto"])
def test_a_topology_saved_by_a_spreadsheet(sonde, sample, rewrite):
    folder, _, expected = sample
    samples.write(folder, "dyn_topo.txt", SPREADSHEETS[rewrite])
    assert result(sonde, folder) == expected


@pytest.mark.parametrize("name", ["pypto"])
def test_rounded_hashes_cost_names_but_no_edges(sonde, sample):
    samples.write(sample[0], "dyn_topo.txt", table(GRID, ";").replace(str(2**63 + 5), "9,22337E+18"))
    assert sonde.rows("info", sample[0])[0]["flows"] == 6
    assert sonde.notes(sample[0])["topology_hash_damaged"]["count"] == 4


@pytest.mark.parametrize("rewrite", ["mark", "crlf", "utf-16-le"])
def test_kallsyms_saved_on_windows(sonde, rewrite):
    data = perf_data.Recording()
    data.kernel_map()
    start = perf_data.KERNEL_TEXT
    data.sample(start + 8, mode=perf_data.KERNEL)
    symbols = sonde.write("kallsyms", REWRITES[rewrite](f"{start:x} T schedule\n{start + 64:x} T _etext\n"))
    stack, = sonde.folded("--kallsyms", symbols, sonde.write("perf.data", data.file()))
    assert "schedule" in stack and "\r" not in stack
