"""How each library takes its inputs and runs a workload's code. A process loads only one of them."""

import ctypes
import importlib.metadata
import os
import re
import sys
import timeit
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.workload import OURS, Workload, dtype_named

type Names = dict[str, Any]
type Arrays = Mapping[str, NDArray[Any]]


class Library:
    """Evaluates the code as it stands."""

    def __init__(self, module: str, **aliases: str) -> None:
        package = importlib.import_module(module.split(".")[0])
        self.version: str = getattr(package, "__version__", None) or importlib.metadata.version(module)
        self.modules = {name: importlib.import_module(path) for name, path in {"xp": module, **aliases}.items()}

    def adopt(self, array: NDArray[Any]) -> Any:
        return array

    def to_numpy(self, result: Any) -> NDArray[Any]:
        return np.asarray(result)

    def prepare(self, workload: Workload, code: str, arrays: Arrays) -> tuple[str, Names]:
        """The statement to time, and the names that it sees."""
        names: Names = self.modules | {name: self.adopt(array) for name, array in arrays.items()}
        exec(workload.setup, names)
        return code, names


class Suanzi(Library):
    def __init__(self) -> None:
        super().__init__("suanzi")

    def adopt(self, array: NDArray[Any]) -> Any:
        return self.modules["xp"].asarray(array)


class Torch(Library):
    def __init__(self) -> None:
        super().__init__("torch", F="torch.nn.functional")

    def adopt(self, array: NDArray[Any]) -> Any:
        torch = self.modules["xp"]
        if array.dtype == dtype_named("bfloat16"):
            return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(array)

    def to_numpy(self, result: Any) -> NDArray[Any]:
        if result.dtype == self.modules["xp"].bfloat16:
            return np.asarray(result.float()).astype(dtype_named("bfloat16"))
        return np.asarray(result.detach().resolve_conj())


class Compiled(Torch):
    def __init__(self) -> None:
        super().__init__()
        torch = self.modules["xp"]
        # conda-forge's PyTorch keeps SLEEF in a library that Inductor does not link. Its test of vector code then fails
        # to load, and it silently writes scalar loops.
        ctypes.CDLL(f"{sys.base_prefix}/lib/libsleef.so", ctypes.RTLD_GLOBAL)
        importlib.import_module("torch._inductor.config").cpp.vec_isa_ok = True
        sources = importlib.import_module("torch._inductor.utils").run_and_get_code
        if "at::vec" not in "".join(sources(torch.compile(lambda x: x.tanh() + 1), torch.ones(1000))[1]):
            raise RuntimeError("torch.compile emits no vector code")

    def prepare(self, workload: Workload, code: str, arrays: Arrays) -> tuple[str, Names]:
        _, names = super().prepare(workload, code, arrays)
        arguments = ", ".join(arrays)
        names["run"] = self.modules["xp"].compile(eval(f"lambda {arguments}: {code}", names), dynamic=False)
        return f"run({arguments})", names


class Jax(Library):
    def __init__(self) -> None:
        super().__init__("jax.numpy", jax="jax")
        self.modules["jax"].config.update("jax_enable_x64", True)
        self.modules["jax"].config.update("jax_cpu_enable_async_dispatch", False)

    def adopt(self, array: NDArray[Any]) -> Any:
        return self.modules["xp"].array(array)

    def prepare(self, workload: Workload, code: str, arrays: Arrays) -> tuple[str, Names]:
        _, names = super().prepare(workload, code, arrays)
        arguments = ", ".join(arrays)
        names["run"] = self.modules["jax"].jit(eval(f"lambda {arguments}: {code}", names))
        is_array = hasattr(eval(f"run({arguments})", names), "block_until_ready")
        return (
            f"run({arguments}).block_until_ready()" if is_array else f"jax.block_until_ready(run({arguments}))",
            names,
        )


class EagerJax(Jax):
    """For code that calls jax.jit itself."""

    def prepare(self, workload: Workload, code: str, arrays: Arrays) -> tuple[str, Names]:
        return Library.prepare(self, workload, f"jax.block_until_ready({code})", arrays)


class OnnxRuntime(Library):
    def __init__(self) -> None:
        super().__init__("onnxruntime", onnx="onnx")

    def prepare(self, workload: Workload, code: str, arrays: Arrays) -> tuple[str, Names]:
        onnx, runtime = self.modules["onnx"], self.modules["xp"]
        feed = {name: array for name, array in arrays.items() if name != "out"}
        graph = onnx.parser.parse_graph(f"workload () => () {{ {code} }}")
        for name, array in feed.items():
            element = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
            graph.input.append(onnx.helper.make_tensor_value_info(name, element, array.shape))
        graph.output.add().name = "result"
        model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 21)], ir_version=10)
        # Each session has a pool of its own, whose threads would otherwise spin on through the next row.
        options = runtime.SessionOptions()
        options.add_session_config_entry("session.intra_op.spin_duration_us", "1000")
        # By default it pins threads to every core, whichever the process was confined to.
        if (cores := len(os.sched_getaffinity(0))) != os.cpu_count():
            options.intra_op_num_threads = cores
        session = runtime.InferenceSession(model.SerializeToString(), options)
        if "out" not in arrays:
            return "run(['result'], feed)[0]", {"run": session.run, "feed": feed}
        binding = session.io_binding()
        for name, array in feed.items():
            binding.bind_cpu_input(name, array)
        binding.bind_ortvalue_output("result", runtime.OrtValue.ortvalue_from_numpy(arrays["out"]))
        return "run(binding)", {"run": session.run_with_iobinding, "binding": binding, **arrays}


class Fftw(Library):
    """The code builds a plan, which is measured on one thread and on all. The quicker is timed, into its own output."""

    def __init__(self) -> None:
        super().__init__("pyfftw")

    def prepare(self, workload: Workload, code: str, arrays: Arrays) -> tuple[str, Names]:
        # An inverse real transform of several axes destroys its input.
        statement = "(plan.input_array.__setitem__(..., x), plan())[1]" if re.search("irfft[2n]", code) else "plan()"
        candidates = []
        for threads in (1, len(os.sched_getaffinity(0))):
            x = self.modules["xp"].byte_align(arrays["x"].copy())
            options = {"threads": threads, "planner_effort": "FFTW_MEASURE"}
            candidates.append({"plan": eval(code, self.modules | {"x": x, "options": options}), **arrays})
        return statement, min(candidates, key=lambda names: min(timeit.repeat(statement, number=3, globals=names)))


LIBRARIES = {
    OURS: Suanzi,
    "numpy": lambda: Library("numpy"),
    "scipy": lambda: Library("scipy", np="numpy"),
    "torch": Torch,
    "compiled": Compiled,
    "jax": Jax,
    "jax-eager": EagerJax,
    "onnx": OnnxRuntime,
    "fftw": Fftw,
    "pycaputo": lambda: Library("pycaputo"),
}
