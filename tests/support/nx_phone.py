"""Scenario Runner and the neural statistics layer on the stand-in phone, and what a user brings to them.

    runner = install_runner(phone)
    runner.will("native_crash")
    sonde.run("record", "--with", "nx", "--workload", make_workload(tmp_path / "workload"),
              "--layer", make_layer(tmp_path), ...)

An application runs as a user of its own. As on Android, it cannot enter a private folder of the shell's, nor the
shell its folder, and its process stays until `am force-stop`.
"""
import json
import os
import shutil
import struct

RUNNER = "com.arm.ai_ml_sdk_scenario_runner"
LAYER = "libVkLayerNeuralStatistics.so"
SETTINGS = ("enable_gpu_debug_layers", "gpu_debug_app", "gpu_debug_layer_app", "gpu_debug_layers")
PROPERTY = "debug.vulkan.khronos_profiles.settings_path"
WARNING = "debug database was unavailable for pipeline 0"
OUTCOMES = {
    "success": "the capture is complete",
    "error_exit": "the runner logs an error and exit code -1",
    "java_exception": "the runner's service catches and logs an exception",
    "uncaught_exception": "FATAL EXCEPTION, and the process ends",
    "native_crash": "SIGSEGV, and the process ends",
    "killed": "the process ends without a word",
    "hang": "it never finishes, and the capture stays incomplete",
    "no_layer": "it succeeds without the layer",
    "empty_statistics": "the statistics file has no bytes",
    "warnings": "the capture holds WARNING",
    "incomplete": "it succeeds, but never destroys its Vulkan instance",
    "other_crash": "it succeeds, while two other applications crash",
    "quits": "an activity succeeds, and its process ends",
}


def make_workload(folder):
    folder.mkdir(parents=True)
    tensor = {"dims": [1, 4], "format": "VK_FORMAT_R8_UINT"}
    (folder / "model.vgf").write_bytes(b"VGF1" + bytes(60))
    (folder / "input.npy").write_bytes(b"\x93NUMPY" + bytes(10))
    (folder / "scenario.json").write_text(json.dumps({
        "resources": [{"graph": {"uid": "graph", "src": "model.vgf"}},
                      {"tensor": {"uid": "in", "shader_access": "readonly", "src": "input.npy", **tensor}},
                      {"tensor": {"uid": "out", "shader_access": "writeonly", "dst": "output.npy", **tensor}}],
        "commands": [{"dispatch_graph": {"graph_ref": "graph", "bindings": [
            {"set": 0, "id": 0, "resource_ref": "in"}, {"set": 0, "id": 1, "resource_ref": "out"}]}}]}, indent=2))
    return folder


def make_layer(folder):
    """It has the header of a shared library for arm64."""
    path = folder / LAYER
    path.write_bytes(b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack("<HHI", 3, 183, 1) + bytes(40) + b"the layer")
    return path


def write_capture(folder, mode, statistics=None, warnings=()):
    """One dispatch of one stripe on a Mali-G2."""
    def document(path, **fields):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(json.dumps({"schema_version": 2, **fields}, indent=2))
        return [{"id": 0, "path": path}]

    def artifact(path, kind, contents):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(contents)
        return {"path": path, "type": kind, "size": len(contents)}

    pipeline = "pipeline_000000"
    session = f"{pipeline}/session_000000"
    dispatch = f"{session}/dispatch_000000"
    record = struct.pack("<6I", 0, 1000, 0, 0, 0, 800).ljust(256 if mode else 64, b"\0")
    tables = ["id\ttosa_op\tapi_labels\n0\tConv2D\tmodel/conv;", "id\tapi_labels", "id\ttosa_op_ids\n0\t0;",
              "id\tfused_op_ids\n0\t0;", "id\top_ids\n0\t0;", "id\top_id\tcascade_op_id\n0\t0\t0",
              "id\tstripe_op_id\n0\t0\n"]
    dispatches = document(f"{dispatch}/dispatch.json", id=0, session_id=0, executed_index=0, artifacts=[artifact(
        f"{dispatch}/statistics_mode{mode}.bin", "dispatch_statistics", record if statistics is None else statistics)])
    sessions = document(f"{session}/session.json", id=0, pipeline_id=0, device_id=0, friendly_name="",
                        dispatches=dispatches)
    pipelines = document(f"{pipeline}/pipeline.json", id=0, device_id=0, sessions=sessions, artifacts=[
        artifact(f"{pipeline}/debug_database.bin", "debug_database", "\n----\n".join(tables).encode()),
        artifact(f"{pipeline}/neural_statistics_info.bin", "statistics_info", bytes(4))])
    document("capture.json", status="complete", error=None, warnings=list(warnings), pipelines=pipelines,
             capture={"layer_name": "VK_LAYER_LGL_neural_statistics", "layer_version": "1.0.0", "statistics_mode": mode,
                      "dispatch_filter": ""}, devices=[{"id": 0, "name": "Mali-G2-Pro-NX MC1", "vendor_id": 0x13B5}])


class App:
    """`home` is its data folder, and `state` what the phone knows of it."""

    def __init__(self, phone, package, kind, component):
        phone.install(package, kind)
        self.package, self.home = package, phone.path(f"/data/data/{package}")
        self.state = phone.state / "apps" / package
        (self.state / component).touch()
        self.will("success")

    def will(self, outcome):
        assert outcome in OUTCOMES
        (self.state / "outcome").write_text(outcome)
        for mode in (0, 1):
            shutil.rmtree(self.prepared(mode), ignore_errors=True)
            write_capture(self.prepared(mode), mode, b"" if outcome == "empty_statistics" else None,
                          [WARNING] if outcome == "warnings" else [])
        return self

    def prepared(self, mode=1):
        """The folder that the layer copies as its capture. A test may change it after `will`."""
        return self.state / f"capture{mode}"

    def hold(self):
        """Makes it wait, with its capture begun, until `release`."""
        (self.state / "held").touch()

    def release(self):
        (self.state / "held").unlink()

    def write(self, name, contents):
        (self.home / name).write_bytes(contents)
        os.chown(self.home / name, self.home.stat().st_uid, self.home.stat().st_gid)

    def layer_starts(self):
        """What the layer found, each time that it was loaded."""
        path = self.state / "layer_starts"
        lines = path.read_text().splitlines() if path.exists() else []
        return [dict(zip(("mode", "filter", "folder", "sha256"), line.split("|"))) for line in lines]


def install_runner(phone, kind="debuggable"):
    return App(phone, RUNNER, kind, "service")


def install_app(phone, package="com.example.game", kind="debuggable"):
    """It has a launcher activity."""
    return App(phone, package, kind, "activity")
