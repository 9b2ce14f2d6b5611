"""Runs Python in a process of its own, for what is settled once in each process."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

TESTS = Path(__file__).parent.parent


def run_python(*arguments, **variables):
    """What the process printed. It must succeed."""
    paths = [str(TESTS), *filter(None, [os.environ.get("PYTHONPATH")])]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment = {**inherited, "PYTHONPATH": os.pathsep.join(paths), **variables}
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-4000:]
    return done.stdout.strip()


def run_script(source, **variables):
    return run_python("-c", dedent(source), **variables)
