"""Capture folders as Arm's neural statistics layer writes them, with made-up counters.

    write_capture(folder)  # one pipeline, one dispatch, and stripes of 100, 90 and 40 cycles
    write_capture(folder, pipelines=[Pipeline(dispatches=[[[task(core=1, nx_active=5)]]])])

A dispatch is a list of stripes, a stripe a list of tasks, and a task a dict from word number to value.
"""
import json
import struct
from dataclasses import dataclass
from pathlib import Path

WORDS = """core nx_active dl_active ir_active wf_active ce_active ve_active tu_active ow_active task_init_stall
    rd_ll_stall rd_hl_stall dma_wr_stall ir_idx_stall ce_src0_stall ce_src1_stall ve_src0_ir_stall ve_src0_ce_stall
    ve_src0_ve_stall ve_src0_tu_stall ve_src1_ir_stall ve_src1_ve_stall ve_src1_tu_stall tu_src0_ir_stall
    tu_src0_ve_stall tu_src0_tu_stall ow_src0_ir_stall ow_src0_ve_stall ow_src0_tu_stall ow_idx_stall reserved
    me_src0_stall me_src1_stall""".split()
INFO_MAGIC, DATABASE_MAGIC = 0x2211EEFF, 0x1122FFEE


def task(**counters):
    """Mode 1's names, as in WORDS, or mode 0's section_N."""
    return {int(name[8:]) if name.startswith("section_") else WORDS.index(name): value
            for name, value in counters.items()}


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def frame(magic, payload):
    return words(magic, 1, len(payload)) + payload


def statistics(stripes, mode=1, generation=2):
    size = 16 if mode == 0 else 32 * generation
    blocks = (b"".join(words(*(each.get(word, 0) for word in range(size))) for each in tasks) for tasks in stripes)
    return b"".join(block.ljust(32768 * generation, b"\0") for block in blocks)


def tables(*contents):
    """A debug database's text. Each table is a list of rows, its header first."""
    return "----\n".join("".join("\t".join(map(str, row)) + "\n" for row in rows) for rows in contents).encode()


def database(chains):
    """`chains` has (cascade, stripes, [(operator, label), ...]) for each chain. Chains' ids count from 30."""
    operators, fused, chain_rows, stripe_rows = [], [], [], []
    for chain, (cascade, stripes, members) in enumerate(chains, 30):
        ids = range(100 + len(operators), 100 + len(operators) + len(members))
        operators += [(id, kind, label and label + ";") for id, (kind, label) in zip(ids, members)]
        fused.append((chain + 200, "".join(f"{id};" for id in ids)))
        chain_rows.append((chain, f"{chain + 200};"))
        stripe_rows += [(stripe, chain, cascade) for stripe in stripes]
    return tables([("id", "tosa_op", "api_labels"), *operators], [("id", "api_labels")],
                  [("id", "tosa_op_ids"), *fused], [("id", "fused_op_ids"), *chain_rows], [("id", "op_ids")],
                  [("id", "op_id", "cascade_op_id"), *((500 + stripe, *rest) for stripe, *rest in stripe_rows)],
                  [("id", "stripe_op_id"), *((stripe, 500 + stripe) for stripe, *_ in stripe_rows)])


def spirv(names):
    """A module that gives names to result ids below 9000: {name: [id, ...]}."""
    def instruction(opcode, operands, text=None):
        body = words(*operands) + (b"" if text is None else text.encode() + b"\0" * (4 - len(text.encode()) % 4))
        return words((len(body) // 4 + 1) << 16 | opcode) + body

    module = words(0x07230203, 0x10600, 0, 20000, 0) + instruction(11, [9000], "NonSemantic.Graph.DebugInfo.1")
    for string, (name, ids) in enumerate(names.items(), 9100):
        module += instruction(7, [string], name) + instruction(12, [9001, string + 5000, 9000, 2, 9002, string, *ids])
    return module


DEFAULT_CHAINS = [(40, [0, 1], [("Conv2D", "TOSACONV2D_spirv_id_504"), ("Rescale", "model/re_lu/Relu")]),
                  (41, [2], [("AvgPool2D", "model/pool")])]
DEFAULT_STRIPES = {
    0: [[task(section_0=60, section_1=10), task(section_0=30)], [task(section_1=90)], [task(section_15=40)]],
    1: [[task(nx_active=70, ce_active=60, ve_active=5, rd_ll_stall=9),
         task(core=7, nx_active=60, ce_active=10, ve_active=50), task(nx_active=30, ce_active=20)],
        [task(nx_active=90, ce_active=75, ce_src0_stall=12)], [task(nx_active=40, ve_active=30, dma_wr_stall=8)]],
}


@dataclass
class Pipeline:
    """For each file, None gives the default and False leaves it out."""
    dispatches: list = None  # each is a list of stripes, the file's bytes, or False
    name: str = "graph"
    database: bytes = frame(DATABASE_MAGIC, database(DEFAULT_CHAINS))
    info: bytes = None  # or a str, for the text form. By default it lists the first dispatch's stripes
    spirv: bytes = spirv({"model/conv2d/Conv2D": [504]})
    first_run: int = 0
    sessions: int = 1  # each has all the dispatches


def write_capture(folder, mode=1, *, generation=2, device=None, vendor=0x13B5, pipelines=None, status="complete",
                  error=None, warnings=(), dispatch_filter=""):
    folder, counts = Path(folder), {"session": 0, "dispatch": 0}

    def write(path, contents):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(contents)

    def document(path, **members):
        write(path, json.dumps({"schema_version": 2, **members}, indent=2).encode())
        return {"id": members.get("id"), "path": path}

    def artifacts(parent, *files):
        files = [(f"{parent}/{name}", kind, contents) for name, kind, contents in files if contents is not False]
        for path, _, contents in files:
            write(path, contents)
        return [{"path": path, "type": kind, "size": len(contents)} for path, kind, contents in files]

    def begin(kind, parent):
        counts[kind] += 1
        return counts[kind] - 1, f"{parent}/{kind}_{counts[kind] - 1:06}"

    def write_dispatch(parent, session, run, stripes):
        id, path = begin("dispatch", parent)
        contents = statistics(stripes, mode, generation) if isinstance(stripes, list) else stripes
        return document(f"{path}/dispatch.json", id=id, session_id=session, executed_index=run,
                        diagnostic_command_buffer_handle=2**64 - 16,
                        artifacts=artifacts(path, (f"statistics_mode{mode}.bin", "dispatch_statistics", contents)))

    def write_session(parent, pipeline, dispatches, first_run):
        id, path = begin("session", parent)
        return document(f"{path}/session.json", id=id, pipeline_id=pipeline, device_id=0, friendly_name="",
                        diagnostic_handle=None, flags=0,
                        dispatches=[write_dispatch(path, id, *each) for each in enumerate(dispatches, first_run)])

    def write_pipeline(id, pipeline):
        path, info = f"pipeline_{id:06}", pipeline.info
        dispatches = [DEFAULT_STRIPES[mode]] if pipeline.dispatches is None else pipeline.dispatches
        if info is None:
            count = next((len(stripes) for stripes in dispatches if isinstance(stripes, list)), 1)
            info = frame(INFO_MAGIC, words(*range(count)))
        ending, info = ("txt", info.encode()) if isinstance(info, str) else ("bin", info)
        return document(
            f"{path}/pipeline.json", id=id, device_id=0, friendly_name=pipeline.name, diagnostic_handle=None, flags=0,
            pipeline_layout_handle=None, resource_bindings=[], vendor_options=None, identifier_only=False,
            foreign_processing_engine=False, statistics_enabled=True,
            shader={"module_id": id, "spirv_available": bool(pipeline.spirv), "friendly_name": "",
                    "entry_point": "main", "specialization_entries": [], "specialization_data_size": 0},
            artifacts=artifacts(path, ("debug_database.bin", "debug_database", pipeline.database),
                                (f"neural_statistics_info.{ending}", "statistics_info", info),
                                (f"shader_module_{id}.spv", "shader_module", pipeline.spirv)),
            sessions=[write_session(path, id, dispatches, pipeline.first_run) for _ in range(pipeline.sessions)])

    document("capture.json", status=status, error=error,
             capture={"layer_name": "VK_LAYER_LGL_neural_statistics", "layer_version": "1.0.0",
                      "commit_identity": "test", "layer_implementation_version": 1, "statistics_mode": mode,
                      "dispatch_filter": dispatch_filter},
             devices=[{"id": 0, "name": device or f"Mali-G{generation}-Pro-NX MC1", "vendor_id": vendor,
                       "device_id": 1, "driver_version": 1, "api_version": 1}],
             warnings=list(warnings),
             pipelines=[write_pipeline(*each) for each in enumerate([Pipeline()] if pipelines is None else pipelines)])
    return folder
