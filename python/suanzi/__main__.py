"""Says what this copy of Suanzi is, and where its headers and libraries are."""

import argparse
from pathlib import Path

import suanzi as sz


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m suanzi", description=__doc__)
    parser.add_argument("--prefix", action="store_true", help="print only the folder that holds include and lib64")
    prefix_only = parser.parse_args().prefix
    prefix = Path(__file__).resolve().parent
    is_installed = (prefix / "include").is_dir()
    elsewhere = "not in a build tree; `./dev install PREFIX` installs them"
    if prefix_only and not is_installed:
        raise SystemExit(f"The headers and libraries are {elsewhere}.")
    if prefix_only:
        print(prefix)
        return
    facts = {
        "Version": sz.__version__,
        "SIMD target": sz.simd_target(),
        "Threads": sz.thread_count(),
        "Devices": ", ".join(["cpu", *(f"cuda:{index}" for index in range(sz.device_count("cuda")))]),
        "Headers": prefix / "include" if is_installed else elsewhere,
        "Libraries": prefix / "lib64" if is_installed else elsewhere,
    }
    for name, value in facts.items():
        print(f"{name + ':':<13}{value}")


if __name__ == "__main__":
    main()
