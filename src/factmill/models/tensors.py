"""Between numpy and torch: the device, its precision, dropout, and weights as plain arrays."""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from factmill.core.segments import Floats, Ints

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tensor(array: Ints | Floats) -> Tensor:
    """The array on the device that the networks are on."""
    return torch.from_numpy(array).to(DEVICE)


def half_width() -> torch.dtype:
    """bfloat16 where the processor has it, and else float32, which is then the faster."""
    if DEVICE.type == "cuda":
        is_native = torch.cuda.is_bf16_supported()
    else:
        # The oldest torch that is allowed cannot say.
        can_say = hasattr(torch.cpu, "get_capabilities")
        is_native = can_say and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if is_native else torch.float32


def mixed_precision(is_large: bool = False) -> torch.autocast:
    """Half-width arithmetic. On a CPU it pays only for a network that `is_large`."""
    usable = half_width() == torch.bfloat16 and (is_large or DEVICE.type == "cuda")
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=usable)


@contextmanager
def one_thread() -> Iterator[None]:
    """For a network so small that waking other threads takes longer than its arithmetic."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def weights_of(network: nn.Module, without: Container[str] = ()) -> dict[str, Any]:
    """A copy of the network's weights, as arrays."""
    state = network.state_dict()
    return {name: state[name].cpu().numpy().copy() for name in state if name not in without}


def load_weights(network: nn.Module, weights: Mapping[str, Any]) -> None:
    """Give the network the weights that `weights_of` took."""
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def dropout(values: Tensor, share: float) -> Tensor:
    """Dropout that spends one random byte on a value, since a CPU draws slowly."""
    dropped, count = int(share * 256), values.numel()
    draws = values.new_empty(count // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    luck = draws.view(torch.uint8)[:count].view(values.shape).to(values.dtype)
    return values * luck.ge_(dropped).mul_(256 / (256 - dropped))


def hide_some(vectors: Tensor, share: float) -> Tensor:
    """Entities' vectors [N, 2, any] with a `share` of them blank, as those of new entities are."""
    return vectors * (torch.rand_like(vectors[..., :1]) >= share)
