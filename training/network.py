"""A base model with low-rank changes to its upper layers (Hu et al. 2022), and a projection of the target's vector."""

import torch
from torch.nn import functional
from transformers import AutoModel

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_WIDTH = 256


class LowRank(torch.nn.Module):
    def __init__(self, linear, rank):
        super().__init__()
        self.linear = linear
        self.down = torch.nn.Parameter(torch.randn(rank, linear.in_features) / linear.in_features**0.5 / 2)
        self.up = torch.nn.Parameter(torch.zeros(linear.out_features, rank))

    def forward(self, inputs):
        return self.linear(inputs) + inputs @ self.down.T @ self.up.T


class Adapted(torch.nn.Module):
    def __init__(self, base, n_layers, n_frozen, rank, dtype):
        super().__init__()
        options = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0, "add_pooling_layer": False}
        self.network = AutoModel.from_pretrained(base, num_hidden_layers=n_layers, **options).requires_grad_(False)
        for number, layer in enumerate(self.network.encoder.layer):
            for name, module in list(layer.named_modules()):
                if isinstance(module, torch.nn.Linear):
                    module.to(dtype)
                    layer.set_submodule(name, LowRank(module, rank) if number >= n_frozen else module)
        self.is_mixed = dtype != torch.float32
        width = self.network.config.hidden_size
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))
        self.head = torch.nn.Linear(width, _WIDTH)
        torch.nn.init.orthogonal_(self.head.weight)
        torch.nn.init.zeros_(self.head.bias)

    def pooled(self, parts):
        """The mean of each target's subwords."""
        found = []
        with torch.autocast(DEVICE, torch.bfloat16, self.is_mixed):
            for _, *inputs in parts:
                ids, mask, target = (each.to(DEVICE) for each in inputs)
                states = self.network(input_ids=ids, attention_mask=mask).last_hidden_state.float()
                found.append((states * target[..., None]).sum(dim=1) / target.sum(dim=1, keepdim=True).clamp(min=1))
        return torch.cat(found)[torch.cat([rows for rows, *_ in parts]).argsort()]

    def forward(self, parts):
        return functional.normalize(self.head((self.pooled(parts) - self.mean) / self.deviation))

    @torch.no_grad()
    def standardise(self, batches):
        self.deviation, self.mean = torch.std_mean(torch.cat([self.pooled(parts) for parts in batches]), dim=0)

    @torch.no_grad()
    def start_from(self, arrays, batches):
        """Become the adapter that has these exported arrays."""
        self.network.load_state_dict(arrays, strict=False)
        self.standardise(batches)
        projection = arrays["projection"].to(DEVICE)
        self.head.weight.copy_(projection.T * self.deviation)
        self.head.bias.copy_(arrays["offset"].to(DEVICE) + self.mean @ projection)

    def learned(self):
        """What training changes."""
        state = self.state_dict()
        return {name: each for name, each in state.items() if name.endswith(("up", "down")) or "network" not in name}

    def exported(self):
        """The arrays of an adapter's file. Standardising and the head are one projection there."""
        projection = (self.head.weight / self.deviation).T
        arrays = {name.removeprefix("network."): each for name, each in self.learned().items() if "network" in name}
        arrays = {name: each.half() for name, each in arrays.items()}
        arrays |= {"projection": projection, "offset": self.head.bias - self.mean @ projection}
        return {name: each.detach().cpu().contiguous() for name, each in arrays.items()}
