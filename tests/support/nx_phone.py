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

from support.nx_capture import Pipeline, write_capture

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
        pipeline = Pipeline([b""] if outcome == "empty_statistics" else None)
        for mode in (0, 1):
            shutil.rmtree(self.prepared(mode), ignore_errors=True)
            write_capture(self.prepared(mode), mode, pipelines=[pipeline],
                          warnings=[WARNING] if outcome == "warnings" else [])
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
