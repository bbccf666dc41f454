import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llvmlite import binding, ir
from scipy.linalg import hadamard

from diachrony.stats import int8, int8_tiles

pytestmark = pytest.mark.skipif(not int8_tiles.KIND, reason="This processor has no fast product of bytes")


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


HELD_TO_AVX2 = """
import sys
import numpy as np
from diachrony.stats import int8, int8_tiles
weight, inputs = np.random.default_rng(0).normal(size=(2, 64, 256)).astype(np.float32)
np.save(sys.argv[1], int8.Linear(weight, weight[:, 0], inputs)(inputs))
assert int8_tiles.KIND == "twos" and int8_tiles.COLUMNS == 16
"""


@pytest.mark.skipif(int8_tiles.KIND == "arm", reason="It runs x86's instructions")
def test_avx2_alone_gives_this_processors_product(tmp_path):
    held = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", HELD_TO_AVX2, tmp_path / "product.npy"], env=os.environ | held, check=True)
    weight, inputs = np.random.default_rng(0).normal(size=(2, 64, 256)).astype(np.float32)
    assert np.array_equal(np.load(tmp_path / "product.npy"), int8.Linear(weight, weight[:, 0], inputs)(inputs))


@pytest.mark.parametrize(
    ("kind", "triple", "processor", "instruction"),
    [("arm", "arm64-apple-darwin", "apple-m1", "sdot"), ("fours", "x86_64-linux-gnu", "alderlake", "vpdpbusd")],
)
def test_a_step_compiles_for_other_processors(kind, triple, processor, instruction, monkeypatch):
    sums = ir.VectorType(ir.IntType(32), 8)
    for name, value in {"KIND": kind, "_LANES": 8, "_SUMS": sums, "_BYTES": ir.VectorType(ir.IntType(8), 32)}.items():
        monkeypatch.setattr(int8_tiles, name, value)
    function = ir.Function(ir.Module(), ir.FunctionType(sums, [sums] * 3), "step")
    builder = ir.IRBuilder(function.append_basic_block())
    builder.ret(int8_tiles._added(builder, *function.args))
    function.module.triple = triple
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    machine = binding.Target.from_triple(triple).create_target_machine(cpu=processor)
    assert instruction in machine.emit_assembly(binding.parse_assembly(str(function.module)))
