"""Archives in memory, from a dictionary of names and contents."""
import io
import os
import tarfile
import zipfile


def zipped(entries, system=3):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = system
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def tarred(entries, mode="w:gz", **options):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode, **options) as archive:
        for name, data in entries.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def without_libarchive(folder):
    """An environment in which the loader finds an empty file in the library's place."""
    (folder / "libraries").mkdir()
    (folder / "libraries/libarchive.so.13").touch()
    return {**os.environ, "LD_LIBRARY_PATH": str(folder / "libraries")}
