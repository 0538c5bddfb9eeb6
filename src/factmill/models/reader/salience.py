"""What a passage is about: a pair's relations, guessed from where and how often it is named."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from factmill.models.reader.batch import Batch

SIZE = 64
NEAR = (8.0, 32.0)
"""Two mentions count as near each other within about so many tokens."""
_OF_ENTITY = 6
_GAIN = 3.0
"""Scales the hidden layer, so that it learns in the few steps that the encoder takes."""


class Salience(nn.Module):
    """Batch of N rows -> logits [N, C]. It sees no words, so it cannot learn a passage by heart."""

    def __init__(self, mention_types: int, classes: int) -> None:
        super().__init__()
        self.kinds = mention_types + 1
        self.hidden = nn.Linear(2 * (self.kinds + _OF_ENTITY) + len(NEAR), SIZE)
        self.output = nn.Linear(SIZE, classes)

    def forward(self, batch: Batch) -> Tensor:
        """Score each row by its two entities, whichever of their mentions it has."""
        features = salience_features(batch, self.kinds)
        logits: Tensor = self.output(_GAIN * self.hidden(features).relu())
        return logits


def salience_features(batch: Batch, kinds: int) -> Tensor:
    """[N, any]: the head's type and standing in the window, the tail's, and how near they come."""
    marks, lengths = batch.marks.long(), batch.bounds.diff()
    is_start = (marks[:, 1] > 0) & (marks[:, 1] != marks[:, 1].roll(1))
    starts = is_start.nonzero()[:, 0]
    window = torch.searchsorted(batch.bounds, starts, right=True) - 1
    number = torch.arange(len(starts), device=starts.device) - torch.searchsorted(window, window)
    # The mentions of each window, [W, M]. The last of each row is blank, for an end without marks.
    grid = marks.new_zeros(len(lengths), int(number.max()) + 2 if len(starts) else 1, 3)
    grid[window, number] = torch.stack([*marks[starts, :2].T, starts - batch.bounds[window]], dim=1)
    kind, entity, place = grid.unbind(dim=2)
    same = ((entity[..., None] == entity[:, None]) & (entity[:, None] > 0)).float()  # [W, M, M]
    rival = ((kind[..., None] == kind[:, None]) & (entity[:, None] > 0)).float()
    count = same.sum(dim=2).clamp(min=1)
    share = place / lengths[:, None]
    standing = [
        count.log(),
        2 * count / (rival * count[:, None]).amax(dim=2).clamp(min=1) - 1,
        (rival / count[:, None]).sum(dim=2).clamp(min=1).log() - 1,
        2 * (same * (-place / NEAR[-1]).exp()[:, None]).amax(dim=2) - 1,
        2 * (same * (1 - share[:, None])).amax(dim=2) - 1,
        2 * (same * share[:, None]).amax(dim=2) - 1,
    ]
    own = torch.cat([functional.one_hot(kind, kinds), torch.stack(standing, dim=2)], dim=2)
    apart = (place[..., None] - place[:, None]).abs()
    near = torch.stack([same @ (-apart / it).exp() @ same for it in NEAR], dim=3)

    latest = functional.pad(number, (1, 0), value=-1)[is_start.cumsum(0)]
    head, tail = latest.masked_fill(marks[:, 1] == 0, -1)[batch.spans[:, ::2]].T
    ends = [own[batch.window, it] for it in (head, tail)]
    return torch.cat([*ends, 2 * near[batch.window, head, tail].log1p() - 1], dim=1)
