"""Python runs this as it starts, since Sonde puts its folder first in PYTHONPATH.

It waits for the program to import a framework, and then hands that to the recorder. Every Python that the command
starts pays for it, so it imports nothing of weight. It must work from Python 3.8 on.
"""
from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))


class ImportWatcher:
    """Leaves the finding to the other finders, and follows the framework's own code with `arm`."""

    def __init__(self, framework: str) -> None:
        self.framework = framework

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != self.framework:
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path
                 if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.loader:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_arm(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name and self in sys.meta_path:
                    sys.meta_path.remove(self)
                    self.arm(module)
            loader.exec_module = execute_and_arm
        return spec

    def arm(self, module: ModuleType) -> None:
        sys.path.insert(0, HERE)
        try:
            __import__(f"sonde_{self.framework}").arm(module, os.path.dirname(HERE))
        except (ImportError, OSError):
            pass  # The recording is over, and its folder gone.
        finally:
            sys.path.remove(HERE)


def run_hidden_sitecustomize() -> None:
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


def watch() -> None:
    try:
        with open(os.path.join(HERE, "framework")) as named, open(os.path.join(HERE, "..", "present"), "w"):
            sys.meta_path.insert(0, ImportWatcher(named.read()))
    except OSError:
        pass


watch()
run_hidden_sitecustomize()
