"""Perfetto's own importer, as the judge of a trace."""
import json
from pathlib import Path

from support.peers import location, run_offline

IMPORT_ERRORS = """
    SELECT name, idx, severity, value FROM stats
    WHERE value > 0 AND (severity != 'info' OR name IN (
      'track_event_tokenizer_errors', 'track_event_parser_errors', 'tokenizer_skipped_packets',
      'interned_data_tokenizer_errors', 'track_hierarchy_missing_uuid',
      'flow_step_without_start', 'flow_end_without_start'))"""


def query(trace, sql):
    """The rows, as dictionaries."""
    output = run_offline("node", Path(__file__).with_name("perfetto-sql.js"), location("PERFETTO_UI"), trace, sql)
    return json.loads(output.rstrip("\n").rpartition("\n")[2])


def import_errors(trace):
    """Some faults raise none, so also compare what was imported with what was written."""
    return query(trace, IMPORT_ERRORS)
