"""Profiles of accelerators and processors, as Arrow tables.

    profile = sonde.open("trace.json.gz", step=3)
    profile.report("work", by="op").to_pandas()

Keywords are the program's options, with _ for -: `min_duration="1ms"`, `from_="2s"`, `name=["gemm*", "conv*"]`.
"""
from ._errors import Error, InputError, Note, UsageError
from ._page import Page
from ._profile import Profile, diff, open

__all__ = ["Error", "InputError", "Note", "Page", "Profile", "UsageError", "diff", "open"]
