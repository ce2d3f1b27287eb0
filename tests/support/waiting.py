"""Waiting for what another process does."""
import time


def wait_until(condition, what, seconds=90):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result
