import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llvmlite import binding
from scipy.linalg import hadamard

from diachrony.stats import int8


def relative_error(weight, inputs, examples):
    weight, inputs, examples = (np.asarray(each, np.float32) for each in (weight, inputs, examples))
    bias = np.arange(len(weight), dtype=np.float32)
    found = int8.Linear(weight, bias, examples)(inputs)
    return np.linalg.norm(found - bias - inputs @ weight.T) / np.linalg.norm(inputs @ weight.T)


@given(st.integers(0, 99), st.integers(1, 130), st.sampled_from([128, 384]))
def test_the_product_is_close_though_some_channels_are_huge(seed, n_rows, width):
    random = np.random.default_rng(seed)
    sizes = np.where(random.random(width) < 0.02, 50, 1)
    inputs, examples = ((random.normal(size=(n, width)) + 1) * sizes for n in (n_rows, 100))
    assert relative_error(random.normal(size=(64, width)), inputs, examples) < 0.03


def test_no_sum_overflows_where_inputs_and_weights_point_the_same_way():
    random = np.random.default_rng(0)
    # After the turn, every number is as large as it can be.
    rows = np.vstack([np.ones(128), -np.ones(128), random.choice([-1, 1], (126, 128))]) @ hadamard(128)
    rows = np.vstack([rows, hadamard(128), np.eye(128) * 128])
    assert relative_error(rows, rows, np.vstack([np.ones(128), -np.ones(128)])) < 0.03


ON_ANOTHER_PROCESSOR = """
import sys
import numpy as np
from diachrony.stats import int8, int8_tiles
weight, inputs = np.random.default_rng(0).normal(size=(2, 64, 256)).astype(np.float32)
np.save(sys.argv[1] + "/product.npy", int8.Linear(weight, weight[:, 0], inputs)(inputs))
open(sys.argv[1] + "/product.ll", "w").write(*int8._product.inspect_llvm().values())
print(int8_tiles.KIND)
"""


def product_with(features, folder):
    folder.mkdir()
    environment = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": str(folder)}
    kind = subprocess.check_output([sys.executable, "-c", ON_ANOTHER_PROCESSOR, folder], env=os.environ | environment)
    return kind.decode().strip(), np.load(folder / "product.npy")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="It runs x86's instructions")
def test_the_portable_product_is_this_processors_and_uses_arms_dot_product(tmp_path):
    weight, inputs = np.random.default_rng(0).normal(size=(2, 64, 256)).astype(np.float32)
    kind, portable = product_with("+sse2", tmp_path / "portable")
    # Without a fused multiplication, a number may now and then round the other way.
    difference = np.abs(portable - int8.Linear(weight, weight[:, 0], inputs)(inputs))
    assert kind == "portable" and np.median(difference) < 1e-4 and difference.max() < 0.5
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    arm = binding.Target.from_triple("arm64-apple-darwin").create_target_machine(cpu="apple-m1")
    module = binding.parse_assembly((tmp_path / "portable/product.ll").read_text())
    module.triple, module.data_layout = arm.triple, str(arm.target_data)
    assert arm.emit_assembly(module).count("sdot") >= 24
