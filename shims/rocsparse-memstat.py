#!/usr/bin/env python3
"""Stands in for rocsparse-memstat.py, by running `sonde compat rocsparse-memstat`."""
import os
import sys

sonde: str = os.environ.get("SONDE") or "sonde"
try:
    os.execvp(sonde, [sonde, "compat", "rocsparse-memstat", *sys.argv[1:]])
except OSError as error:
    sys.exit(f"{sys.argv[0]}: cannot run {sonde}: {error.strerror}\n"
             "  fix: put sonde on PATH, or set SONDE to its path")
