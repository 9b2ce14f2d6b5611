"""Builds and runs programs against an install, outside the development environment."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
CMAKE = Path(sys.executable).with_name("cmake")
SYSTEM_PATH = os.pathsep.join(each for each in os.get_exec_path() if not each.startswith(sys.prefix))
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
LANGUAGES = {"c": ["cc", "-x", "c", "-std=c11"], "c++": ["c++", "-x", "c++", "-std=c++11"]}
ACL_LIBRARIES = ["ascendcl", "nnopbase", "opapi", "acl_op_compiler"]


def run(*command, stdin=None, **variables):
    environment = {"PATH": SYSTEM_PATH} | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, input=stdin, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(prefix, folder, language, source, libraries=ACL_LIBRARIES, options=()):
    flags = [f"-I{prefix}/include", f"-L{prefix}/lib64", f"-Wl,-rpath,{prefix}/lib64", *(f"-l{x}" for x in libraries)]
    run(*LANGUAGES[language], *STRICT, *options, "-", "-o", folder / "client", *flags, stdin=source)
    return folder / "client"
