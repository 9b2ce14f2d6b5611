"""Creates a conda environment with py-rattler, for machines without conda: `create_environment.py FILE PREFIX`."""

import asyncio
import sys
from pathlib import Path

import rattler
import yaml


async def create(description: Path, prefix: Path) -> None:
    wanted = yaml.safe_load(description.read_text())
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(wanted["channels"], wanted["dependencies"], virtual_packages=machine)
    await rattler.install(packages, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(*map(Path, sys.argv[1:])))
