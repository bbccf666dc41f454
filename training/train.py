"""Train an adapter for word sense. docs/encoder.md has the commands for those that come with Diachrony.

The folder `--work` holds a checkpoint, so the same command goes on after a stop.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
import validation
from batches import GROUP, Batches
from lexicon import Lexicon
from network import DEVICE, Adapted
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer

_DEFINER = "sentence-transformers/all-MiniLM-L6-v2"
_STANDARDISING_STEPS, _WARMING_STEPS, _STEPS_A_CHECKPOINT = 10, 30, 50


def read_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", help="a BERT or RoBERTa on Hugging Face")
    parser.add_argument("out", type=Path, help="the adapter's file, ending in .safetensors")
    parser.add_argument("--data", type=Path, required=True, help="a folder with semcor.parquet and mcl_wic")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"), help="WordNet 3.0's data files")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--languages", nargs="+", default=["en"], help="those of MCL-WiC to validate on")
    parser.add_argument("--start", type=Path, help="an adapter to go on from, with the same layers and rank")
    parser.add_argument("--steps", type=int, default=800)
    parser.add_argument("--groups", type=int, default=8, help=f"words in a step, each with {GROUP} usages")
    parser.add_argument("--strangers", type=float, default=0.6, help="the share of groups with another word's sense")
    parser.add_argument("--layers", type=int, default=10, help="how many of the base's layers to keep")
    parser.add_argument("--frozen", type=int, default=4, help="how many of those stay as they are")
    parser.add_argument("--rank", type=int, default=16)
    parser.add_argument("--rate", type=float, default=1e-3)
    parser.add_argument("--dtype", choices=["bfloat16", "float32"], default="bfloat16", help="try which is faster")
    return parser.parse_args()


@torch.inference_mode()
def define(lexicon):
    """A direction for each sense's definition."""
    tokenizer, network = AutoTokenizer.from_pretrained(_DEFINER), AutoModel.from_pretrained(_DEFINER).to(DEVICE)
    order, vectors = np.argsort([len(sense.definition) for sense in lexicon.senses], kind="stable"), []
    for places in np.array_split(order, 1000):
        texts = [lexicon.senses[place].definition for place in places]
        inputs = tokenizer(texts, padding=True, truncation=True, max_length=32, return_tensors="pt").to(DEVICE)
        vectors.append((network(**inputs).last_hidden_state * inputs.attention_mask[..., None]).sum(dim=1))
    return torch.nn.functional.normalize(torch.cat(vectors).float()).cpu().numpy()[order.argsort()]


def loss_of(model, parts, rows, likeness, is_pair):
    """Each pair's cosine is to be its likeness. Unrelated senses may lie further apart than that."""
    groups = model(parts)[rows]
    cosines, likeness = groups @ groups.mT, likeness.to(DEVICE)
    errors = torch.where(likeness == 0, cosines.clamp(min=0), cosines) - likeness
    return errors[is_pair.to(DEVICE)].square().mean()


def train(model, batches, arguments):
    weights = [each for each in model.parameters() if each.requires_grad]
    optimiser = torch.optim.AdamW(weights, weight_decay=0.01, fused=True)
    checkpoint, first, losses = arguments.work / f"{arguments.out.stem}.pt", 0, []
    usual = (batches[step][0] for step in range(_STANDARDISING_STEPS))
    if checkpoint.exists():
        first, learned, state = torch.load(checkpoint)
        model.load_state_dict(learned, strict=False)
        optimiser.load_state_dict(state)
    elif arguments.start:
        model.start_from(load_file(arguments.start), usual)
    else:
        model.standardise(usual)
    steps = range(first, arguments.steps)
    loader = torch.utils.data.DataLoader(batches, None, sampler=steps, num_workers=3 if DEVICE == "cuda" else 0)
    for step, batch in zip(steps, loader, strict=True):
        optimiser.param_groups[0]["lr"] = arguments.rate * min((step + 1) / _WARMING_STEPS, 1 - step / arguments.steps)
        loss = loss_of(model, *batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if (step + 1) % _STEPS_A_CHECKPOINT == 0:
            torch.save((step + 1, model.learned(), optimiser.state_dict()), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            print(f"Step {step + 1}: loss {np.mean(losses[-_STEPS_A_CHECKPOINT:]):.4f}", flush=True)


def main():
    arguments = read_arguments()
    arguments.work.mkdir(parents=True, exist_ok=True)
    lexicon, definitions = Lexicon(arguments.wordnet, arguments.data / "semcor.parquet"), arguments.work / "senses.npy"
    if not definitions.exists():
        np.save(definitions, define(lexicon))
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(arguments.base)
    dtype = getattr(torch, arguments.dtype)
    model = Adapted(arguments.base, arguments.layers, arguments.frozen, arguments.rank, dtype).to(DEVICE)
    train(model, Batches(lexicon, np.load(definitions), tokenizer, arguments.groups, arguments.strangers), arguments)
    cut = validation.report(model, tokenizer, lexicon, arguments.data / "mcl_wic", arguments.languages)
    about = {"base": arguments.base, "layers": str(arguments.layers), "cut": f"{cut:.2f}"}
    save_file(model.exported(), arguments.out, about)


if __name__ == "__main__":
    main()
