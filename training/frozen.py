"""Products with the published weights, in the engine's int8: fast, and rounded as the server rounds."""

import ctypes
import functools
import os
from typing import Any

import torch
from torch import Tensor

POINTER, SIZE = ctypes.c_void_p, ctypes.c_size_t


@functools.cache
def _kernel() -> ctypes.CDLL:
    library = ctypes.CDLL(os.environ["MEMORY_KERNEL"])
    library.matrix.argtypes, library.matrix.restype = [POINTER, POINTER, SIZE, SIZE], POINTER
    library.multiply.argtypes, library.multiply.restype = [POINTER, POINTER, POINTER, SIZE], None
    return library


class Matrix:
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        weight, self.outputs = weight.contiguous(), len(weight)
        self.handle = _kernel().matrix(weight.data_ptr(), bias.data_ptr(), *weight.shape)

    def __call__(self, rows: Tensor) -> Tensor:
        rows, output = rows.contiguous(), torch.empty(len(rows), self.outputs)
        _kernel().multiply(self.handle, rows.data_ptr(), output.data_ptr(), len(rows))
        return output


class Frozen:
    """A dense layer that passes gradients on and learns nothing."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.forward, self.backward = Matrix(weight, bias), Matrix(weight.T, torch.zeros(weight.shape[1]))

    def __call__(self, rows: Tensor) -> Tensor:
        return _Product.apply(rows, self)


class _Product(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, rows: Tensor, layer: Frozen) -> Tensor:
        context.layer = layer
        return layer.forward(rows)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.backward(gradient), None
