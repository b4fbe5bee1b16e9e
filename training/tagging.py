"""The tags of a message's tokens, and their likelihood as a conditional random field. crates/read decodes them."""

import torch
from torch import Tensor

#: A statement opens with shared words or with a part; a link stands between two parts, and shared words may close it.
OUTSIDE, OPENS, SHARED, OPENS_WITH_PART, OPENS_PART, IN_PART, LINK, CLOSING = range(8)
COUNT = 8
NEXT = {
    OUTSIDE: [OUTSIDE, OPENS, OPENS_WITH_PART],
    OPENS: [OUTSIDE, OPENS, OPENS_WITH_PART, SHARED, OPENS_PART],
    SHARED: [OUTSIDE, OPENS, OPENS_WITH_PART, SHARED, OPENS_PART],
    OPENS_WITH_PART: [OUTSIDE, OPENS, OPENS_WITH_PART, OPENS_PART, IN_PART, LINK, CLOSING],
    OPENS_PART: [OUTSIDE, OPENS, OPENS_WITH_PART, OPENS_PART, IN_PART, LINK, CLOSING],
    IN_PART: [OUTSIDE, OPENS, OPENS_WITH_PART, OPENS_PART, IN_PART, LINK, CLOSING],
    LINK: [LINK, OPENS_PART],
    CLOSING: [OUTSIDE, OPENS, OPENS_WITH_PART, CLOSING],
}
ALLOWED = torch.tensor([[float(after in NEXT[before]) for after in range(COUNT)] for before in range(COUNT)])


def is_valid(tags: list[int]) -> bool:
    return all(after in NEXT[before] for before, after in zip([OUTSIDE, *tags], [*tags, OUTSIDE], strict=True))


def surprise(logits: Tensor, tags: Tensor) -> Tensor:
    """Minus the log-likelihood of each row of `tags` among all valid rows. A negative tag is held at OUTSIDE."""
    chances = logits.softmax(-1).clamp(min=1e-9)
    chances = torch.where((tags < 0)[..., None], torch.eye(COUNT)[OUTSIDE], chances)
    reach, totals = torch.eye(COUNT)[OUTSIDE].expand(len(tags), COUNT), []
    for step in chances.unbind(1):
        reach = (reach @ ALLOWED) * step
        totals.append(reach.sum(-1))
        reach = reach / totals[-1][:, None]
    return torch.stack(totals).log().sum(0) - chances.gather(-1, tags.clamp(min=0)[..., None]).log().sum((1, 2))
