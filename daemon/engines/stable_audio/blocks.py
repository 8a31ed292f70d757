"""The transformer's blocks for one run of sampling: conditioning projected once, and small kernels fused."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn
from torch.utils._triton import has_triton


def _run(block: Any, x: Tensor, inputs: dict[str, Any]) -> Tensor:
    output: Tensor = block(x, **inputs)
    return output


@cache
def _fused() -> Callable[..., Tensor]:
    """All blocks share one compilation, whatever the batch and length, and torch keeps it on disk."""
    # Triton needs a C compiler. Without one, the blocks run as they are.
    torch._dynamo.config.suppress_errors = True
    torch._dynamo.config.recompile_limit = 64
    return torch.compile(_run, dynamic=True)


def _but(module: Any, **children: nn.Module) -> Any:
    twin = copy.copy(module)
    twin._modules = module._modules | children
    return twin


class _Conditioned(nn.Module):
    def __init__(self, block: Any) -> None:
        super().__init__()
        self._projections = {"context": block.cross_attn.to_kv, "local_add_cond": block.to_local_embed}
        self._block = _but(block, cross_attn=_but(block.cross_attn, to_kv=nn.Identity()))
        if block.to_local_embed:
            self._block.to_local_embed = nn.Identity()
        self.projected: dict[str, Tensor] = {}

    def forward(self, x: Tensor, **inputs: Any) -> Tensor:
        self.projected = self.projected or {
            name: project(inputs[name]) for name, project in self._projections.items() if project
        }
        run = _fused() if x.is_cuda and has_triton() else _run
        return run(self._block, x, inputs | self.projected)


class Blocks:
    def __init__(self, transformer: Any) -> None:
        self._transformer, self._blocks = transformer, list(map(_Conditioned, transformer.layers))

    @contextmanager
    def conditioned_once(self) -> Iterator[None]:
        """Within this, every step must have the same conditioning."""
        try:
            with patch.dict(self._transformer._modules, layers=nn.ModuleList(self._blocks)):
                yield
        finally:
            for block in self._blocks:
                block.projected = {}
