"""Running the outside tools that scripts/test-peers installs."""
import os
import subprocess


def location(variable):
    assert variable in os.environ, f"${variable} is not set: run these tests with scripts/test-peers"
    return os.environ[variable]


def run_offline(*command):
    """The output of a command that must succeed, run with no network."""
    result = subprocess.run(["unshare", "-rn", *map(str, command)], capture_output=True, text=True, timeout=300,
                            stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stderr
    return result.stdout
