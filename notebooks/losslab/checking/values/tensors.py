"""torch tensors, and the gradients that flow back from a result to its inputs."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ..compare import Reading, WrongForm
from .collections import Keywords
from .entry import (
    Inner,
    ValueType,
    blank,
    count,
    describe,
    is_from,
    mismatch,
    read_into,
    shown,
    within_limit,
)
from .numbers import read_numbers

CUTS = "Look for `.detach()`, `.item()`, `torch.no_grad()`, `torch.tensor(...)` or numpy."


def is_tensor(value: Any) -> bool:
    return is_from("torch", "Tensor", type(value))


def _stored_gradient(tensor: Any) -> Any:
    return tensor.grad if tensor.is_leaf else None


class Tensor(ValueType):
    tag = "tensor"

    def holds(self, kind: type) -> bool:
        return is_from("torch", "Tensor", kind)

    def encode(self, value: Any, inner: Inner) -> Any:
        within_limit(value.numel())
        plain = value.detach().cpu()
        return {
            self.tag: inner((plain.double() if plain.is_floating_point() else plain).numpy()),
            "dtype": str(value.dtype).removeprefix("torch."),
            "requires_grad": value.requires_grad,
            "grad": inner(_stored_gradient(value)),
        }

    def decode(self, data: Any, inner: Inner) -> Any:
        import torch

        dtype = vars(torch)[data["dtype"]]
        tensor = torch.from_numpy(inner(data[self.tag])).to(dtype=dtype)
        tensor.requires_grad_(data["requires_grad"])
        tensor.grad = inner(data["grad"])
        return tensor

    def describe(self, value: Any) -> str:
        return f"a tensor of shape {tuple(value.shape)}"

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        if not is_tensor(got):
            raise mismatch("wrong_type", got, want, label)
        read_numbers(got, want, label, into)
        if got.dtype != want.dtype:
            said = f"{label} has the dtype {got.dtype}, and it should have {want.dtype}."
            raise WrongForm("wrong_dtype", said)
        if _stored_gradient(want) is not None:
            if _stored_gradient(got) is None:
                raise WrongForm("no_gradient", f"{label} has no `.grad`. Was `backward()` called?")
            read_into(got.grad, want.grad, f"the `.grad` of {label}", into)

    def blank(self, value: Any) -> Any:
        return value.new_zeros(value.shape)

    def count(self, value: Any) -> int:
        return value.numel()

    def show(self, value: Any) -> str:
        return f"tensor({shown(value.detach().cpu().double().numpy())})"


@dataclass
class WithGradients:
    """A result, and its gradient for each input that asks for one, or None if none reaches it."""

    without_gradients: Any
    names: list[str]
    gradients: list[Any]


def _tensors(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """Those in a value that take part in gradients, each with what a hint calls it."""
    if is_tensor(value) and value.requires_grad:
        yield name, value
    elif isinstance(value, Keywords):
        for keyword, item in value.items():
            yield from _tensors(item, str(keyword))
    elif isinstance(value, dict | list | tuple):
        pairs = value.items() if isinstance(value, dict) else enumerate(value)
        for key, item in pairs:
            yield from _tensors(item, f"{name}[{key!r}]")


def with_gradients(result: Any, function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    """The result as it is, unless a gradient flows from it to one of the arguments."""
    outputs = [tensor for _, tensor in _tensors(result, "")]
    if not outputs:
        return result
    import torch

    names = [*inspect.signature(function).parameters, *["an argument"] * len(args)]
    inputs = [found for pair in zip(args, names, strict=False) for found in _tensors(*pair)]
    if not inputs:
        return result
    # Unequal weights, since the plain sum of a softmax has no gradient.
    weights = [torch.linspace(1, 2, out.numel()).reshape(out.shape).to(out) for out in outputs]
    gradients = torch.autograd.grad(
        outputs, [tensor for _, tensor in inputs], weights, allow_unused=True
    )
    return WithGradients(result, [name for name, _ in inputs], list(gradients))


class Gradients(ValueType):
    tag = "gradients"

    def holds(self, kind: type) -> bool:
        return kind is WithGradients

    def encode(self, value: Any, inner: Inner) -> Any:
        result, names = inner(value.without_gradients), value.names
        return {self.tag: inner(value.gradients), "result": result, "names": names}

    def decode(self, data: Any, inner: Inner) -> Any:
        names = [str(name) for name in data["names"]]
        return WithGradients(inner(data["result"]), names, list(inner(data[self.tag])))

    def describe(self, value: Any) -> str:
        return describe(value.without_gradients)

    def read(self, got: Any, want: Any, label: str, into: Reading) -> None:
        read_into(getattr(got, "without_gradients", got), want.without_gradients, label, into)
        theirs = dict(enumerate(got.gradients if isinstance(got, WithGradients) else ()))
        for i, (name, ours) in enumerate(zip(want.names, want.gradients, strict=False)):
            if ours is None:
                continue
            if theirs.get(i) is None:
                into.differs(
                    "no_gradient", f"no gradient flows from {label} back to `{name}`. {CUTS}"
                )
            else:
                read_numbers(theirs[i], ours, f"the gradient of {label} for `{name}`", into)

    def blank(self, value: Any) -> Any:
        return blank(value.without_gradients)

    def count(self, value: Any) -> int:
        return count(value.without_gradients)

    def show(self, value: Any) -> str:
        result = value.without_gradients
        if count(result) > 1:
            return f"{shown(result)}, with gradients"
        pairs = zip(value.names, value.gradients, strict=False)
        return shown(result) + "".join(f"\n  gradient for {name}: {shown(g)}" for name, g in pairs)
