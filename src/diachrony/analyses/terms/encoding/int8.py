"""Linear layers in 8-bit integers, with a scale for each token and each output.

A few of an encoder's channels are far larger than the rest and would take up the whole range of 8 bits. So each
channel is first centred and scaled, and the weights and bias make up for it (after SmoothQuant, Xiao et al. 2023).
The channels' sizes are read off a fixed text, so that the outcome depends on the model alone.
"""

from typing import Any

import torch

_CALIBRATION = [
    "When the vessel had cooled, we opened the stopcock, and found that 3 parts in 10 of the air had been absorbed.",
    "Nobody in the village could remember a harder winter; the river froze, and bread was dear until May.",
    "The committee, having heard both parties, recommends that the treaty be ratified without further delay.",
    "If the field is weak (see Table 2), the second-order term may be neglected, and the energy levels do not cross.",
    "“Why should I go?” she asked. He had no answer, but stood at the window watching the ships.",
    "Die Versuche wurden im Jahre 1821 wiederholt, et les résultats furent les mêmes.",
]


class Int8Linear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear, inputs: torch.Tensor) -> None:
        super().__init__()
        centre, spread = inputs.mean(dim=0), inputs.std(dim=0)
        balance = (
            ((spread + spread.mean()) / linear.weight.square().mean(dim=0).sqrt().clamp(min=1e-6))
            .sqrt()
            .clamp(min=1e-6)
        )
        weight = linear.weight * balance
        self.gain, self.shift = 1 / balance, -centre / balance
        self.scales = weight.abs().amax(dim=1).clamp(min=1e-12) / 127
        self.weight = (weight / self.scales[:, None]).round().to(torch.int8).T.contiguous()
        self.bias = linear.weight @ centre + (0 if linear.bias is None else linear.bias)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = torch.addcmul(self.shift, inputs.reshape(-1, inputs.shape[-1]), self.gain)
        scales = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True)).clamp_(min=1e-12) / 127
        products = torch._int_mm(rows.div_(scales).round_().to(torch.int8), self.weight)
        outputs = products.float().mul_(scales)
        return torch.addcmul(self.bias, outputs, self.scales, out=outputs).reshape(*inputs.shape[:-1], -1)


@torch.inference_mode()
def quantise(network: Any, tokenizer: Any) -> None:
    """Replace, in place, every linear layer that works on tokens."""
    seen: dict[Any, list[torch.Tensor]] = {}

    def note(module: Any, given: tuple[torch.Tensor, ...]) -> None:
        if given[0].ndim == 3:
            seen.setdefault(module, []).append(given[0][0].clone())

    hooks = [
        module.register_forward_pre_hook(note) for module in network.modules() if isinstance(module, torch.nn.Linear)
    ]
    for text in _CALIBRATION:
        network(input_ids=torch.tensor([tokenizer(text)["input_ids"]]))
    for hook in hooks:
        hook.remove()
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if child in seen:
                setattr(parent, name, Int8Linear(child, torch.cat(seen[child])))
