"""CUDA graphs. These models are small, so a GPU spends its time waiting for kernels to be launched."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

_MOST_GRAPHS = 24


class _Graph(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: dict[str, Tensor]
    output: Tensor


class Captured:
    """A function of named tensors, recorded once for each set of shapes and then replayed."""

    def __init__(self, function: Callable[..., Tensor]) -> None:
        self._function = function
        self._graphs: dict[tuple[object, ...], _Graph | None] = {}

    def forget(self) -> None:
        self._graphs.clear()

    def __call__(self, **inputs: Tensor) -> Tensor:
        if not next(iter(inputs.values())).is_cuda:
            return self._function(**inputs)
        shapes = tuple((name, value.shape) for name, value in inputs.items())
        if shapes not in self._graphs:
            if len(self._graphs) >= _MOST_GRAPHS:
                del self._graphs[next(iter(self._graphs))]
            self._graphs[shapes] = self._capture({name: value.clone() for name, value in inputs.items()})
        if not (captured := self._graphs[shapes]):
            return self._function(**inputs)
        for name, value in inputs.items():
            captured.inputs[name].copy_(value)
        captured.graph.replay()
        return captured.output.clone()

    def _capture(self, inputs: dict[str, Tensor]) -> _Graph | None:
        # Libraries allocate their workspaces on first use, which cannot be recorded.
        self._function(**inputs)
        graph = torch.cuda.CUDAGraph()
        # Graphs run one at a time and their output is copied at once, so they can share their memory.
        pool = next((other.graph.pool() for other in self._graphs.values() if other), None)
        try:
            with torch.cuda.graph(graph, pool):
                return _Graph(graph, inputs, self._function(**inputs))
        except torch.OutOfMemoryError:
            raise
        except RuntimeError as error:
            logging.warning("running without a CUDA graph, which is slower: %s", error)
            return None
