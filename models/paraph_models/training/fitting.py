"""Training the network through the match itself, so that every genuine signature outranks every forgery."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.evaluation.trials import seeded
from paraph.methods.strokes.canvas import picture_of
from paraph.methods.strokes.cells import VARIATION
from paraph_models.training.episodes import GENUINE, WRITERS, Episodes
from paraph_models.training.matcher import Matcher
from paraph_models.training.network import Cells

_SHARPNESS = 16  # a softer loss spends its effort on pairs that are far apart already
_DECAY = 0.05
_OTHER_RATE = 0.003  # for all but the kernels
_CHECKPOINT_EVERY = 200


def _ranking_loss(genuine: Tensor, impostors: Tensor) -> Tensor:
    """Over all pairs of distances in the batch, whoever the writers, since one threshold must serve them all."""
    return functional.softplus(_SHARPNESS * (genuine.flatten()[:, None] - impostors.flatten())).mean()


def _log(distances: Tensor) -> Tensor:
    return (distances.mean(-1) + 1e-4).log()


class Learner(nn.Module):
    def __init__(self, network: Cells) -> None:
        super().__init__()
        self.network, self.matcher = network, Matcher()
        self.trust_in_spread = nn.Parameter(torch.tensor(0.35))

    def forward(self, canvases: Tensor) -> Tensor:
        """The loss. Each genuine signature in turn is questioned, with the writer's others as references."""
        device = canvases.device
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
            cells = self.network(canvases.contiguous(memory_format=torch.channels_last)).unflatten(0, (WRITERS, -1))
        questioned = torch.cat([cells, cells.roll(1, 0)[:, :1]], 1)  # the last is another writer's
        forward, backward = self.matcher(questioned, cells[:, :GENUINE])
        pairs = _log(forward + backward)  # writer, questioned, reference

        left_out = torch.eye(GENUINE, device=device)
        kept = 1 - left_out
        among_the_rest = kept[:, :, None] * kept[:, None, :] * kept
        spread = (pairs[:, None, :GENUINE] * among_the_rest).sum((2, 3)) / among_the_rest[0].sum()
        nearest = -torch.logsumexp(-4 * pairs[:, None] - 1e3 * left_out[:, None], -1) / 4
        cell_by_cell = _log((forward[:, None] + 1e3 * left_out[:, None, :, None]).min(3).values)
        variation = 0.3 * cells[:, :GENUINE, :, VARIATION].mean(-1)  # as one specimen alone foretells it
        several = (nearest + cell_by_cell) / 2 - self.trust_in_spread * spread[..., None]
        single = 0.7 * (pairs - variation[:, None])
        return _ranking_loss(several.diagonal(dim1=1, dim2=2), several[:, :, GENUINE:]) + 0.5 * _ranking_loss(
            single[:, :GENUINE][:, kept.bool()], single[:, GENUINE:]
        )


def _has_bfloat16(device: torch.device) -> bool:
    return bool(torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported())


class _Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal by Newton-Schulz steps (Jordan, 2024). PyTorch's own takes no convolutions."""

    def __init__(self, kernels: list[Tensor]) -> None:
        super().__init__(kernels, {"lr": 0})

    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel)).lerp_(kernel.grad, 0.1)
            update = kernel.grad.lerp(momentum, 0.9).flatten(1)
            update = update / (update.norm() + 1e-7)
            for _ in range(4):
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            kernel.data.mul_(1 - group["lr"] * _DECAY).sub_(update.view(kernel.shape), alpha=group["lr"])


class Training:
    """Carries on from the checkpoint, if there is one. A step's batch depends on the seed and its number alone."""

    def __init__(self, network: Cells, episodes: Episodes, checkpoint: Path, steps: int, seed: int) -> None:
        self._episodes, self._checkpoint, self._seed = episodes, checkpoint, seed
        self.steps = steps
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.learner = Learner(network).to(self._device, memory_format=torch.channels_last)
        free = [it for it in self.learner.parameters() if it.requires_grad]
        kernels = [it for it in free if it.ndim == 4 and it.shape[-1] > 1]
        rest = [it for it in free if not any(it is kernel for kernel in kernels)]
        self._rates = {
            _Muon(kernels): network.kernel_rate,
            torch.optim.Adam(rest, betas=(0.9, 0.98), fused=True): _OTHER_RATE,
        }
        self.done = 0
        if checkpoint.exists():
            self.done, states = torch.load(checkpoint, self._device)
            for part, state in zip([self.learner, *self._rates], states, strict=True):
                part.load_state_dict(state)

    def losses(self) -> Iterator[float]:
        """Takes the remaining steps, one for each loss asked for."""
        while self.done < self.steps:
            canvases = np.stack([picture_of(it) for it in self._episodes.batch(seeded(self._seed, "step", self.done))])
            loss = self.learner(torch.from_numpy(canvases).to(self._device))
            self.learner.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(self.learner.parameters(), 2)
            for optimiser, rate in self._rates.items():
                optimiser.param_groups[0]["lr"] = rate * min(
                    (self.done + 1) / 40, 1, 1.3 * (1 - self.done / self.steps)
                )
                optimiser.step()
            self.done += 1
            if self.done % _CHECKPOINT_EVERY == 0 or self.done == self.steps:
                unfinished = self._checkpoint.with_suffix(".part")
                torch.save((self.done, [part.state_dict() for part in (self.learner, *self._rates)]), unfinished)
                unfinished.replace(self._checkpoint)
            yield loss.item()
