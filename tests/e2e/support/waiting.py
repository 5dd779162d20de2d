"""Polling. The deadline only ends a test that has failed already, so it is generous."""

import time

PATIENCE = 60


def wait_until(what, probe, accept=bool):
    """Returns the first result of `probe` that `accept` likes."""
    deadline = time.monotonic() + PATIENCE
    while not accept(seen := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}; last seen: {seen!r}"
        time.sleep(0.1)
    return seen
