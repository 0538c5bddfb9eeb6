"""Scoring bags with a trained reader, in bounded pieces."""

from dataclasses import dataclass

import numpy as np
import torch

from factmill.reader.bags import Bags
from factmill.reader.heads import Votes
from factmill.reader.network import Reader
from factmill.reader.trainer import DEVICE, mixed_precision
from factmill.segments import Floats, Ints, blocks, owners

_TOKENS_AT_ONCE = 64_000
_LEAST_ROW_COST = 24
"""However short its sentence, a row needs as much memory as this many tokens."""


@dataclass(frozen=True)
class Reading:
    """What a reader makes of B bags with N rows in all."""

    probabilities: Floats
    """[B, R]"""
    support: Floats
    """[N, R] How clearly each row's wording states each relation."""


@torch.inference_mode()
def read(reader: Reader, bags: Bags, rows: Ints, sizes: Ints) -> Reading:
    """Score the bags that `rows` make up, `sizes` of them at a time."""
    # Rows of one sentence go together, since they share words or the whole window.
    order = np.argsort(bags.windows[rows, 0], kind="stable")
    row_cost = bags.lengths(rows[order]).clip(min=_LEAST_ROW_COST)
    shared = reader.encoder.shares_windows
    with mixed_precision():
        pieces = [
            reader(bags.pack(rows[order[block]], shared=shared, device=DEVICE))
            for block in blocks(row_cost, _TOKENS_AT_ONCE)
        ]
    back = torch.from_numpy(np.argsort(order)).to(DEVICE)
    votes = Votes(*(torch.cat(part).index_select(0, back) for part in zip(*pieces, strict=True)))
    probabilities = reader.probabilities(votes, torch.from_numpy(owners(sizes)).to(DEVICE))
    return Reading(probabilities.cpu().numpy(), reader.support(votes).cpu().numpy())
