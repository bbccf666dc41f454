"""ONNX Runtime's and OpenVINO's part of encoding.py. The former has no build for Python 3.15, so this runs apart.

    python runtimes_side.py FOLDER CORES NAME     writes vectors.npy, and prints the seconds

Install OpenVINO with `pip install --no-deps openvino`, which leaves out its telemetry.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np


def onnx_runtime(folder, cores, arithmetic):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    onnxruntime.disable_telemetry_events()
    path = folder / "fused.onnx"
    if not path.exists():
        optimize_model(
            str(folder / "model.onnx"), "bert", num_heads=12, hidden_size=768, opt_level=0
        ).save_model_to_file(str(path))
    if arithmetic == "int8":
        # Without the smaller range, sums overflow on AVX2.
        options = {"per_channel": True, "reduce_range": True, "extra_options": {"DefaultTensorType": 1}}
        quantize_dynamic(path, path := folder / "int8.onnx", op_types_to_quantize=["MatMul", "Attention"], **options)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, settings)
    return lambda ids, mask: session.run(None, {"ids": ids, "mask": mask})[0]


def openvino(folder, cores, arithmetic):
    import openvino

    settings = {"NUM_STREAMS": cores, "INFERENCE_NUM_THREADS": cores}
    if arithmetic == "float32":
        settings["INFERENCE_PRECISION_HINT"] = "f32"
    model = openvino.Core().compile_model(folder / "model.onnx", "CPU", settings)
    return lambda ids, mask: model.create_infer_request().infer({"ids": ids, "mask": mask})[0]


if __name__ == "__main__":
    folder, cores, (name, arithmetic) = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3].split(", ")
    run = {"ONNX Runtime": onnx_runtime, "OpenVINO": openvino}[name](folder, cores, arithmetic)
    stored = np.load(folder / "batches.npz")
    batches = [[stored[f"{part}{number}"] for part in ("ids", "mask", "share")] for number in range(len(stored) // 3)]
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda batch: run(*batch[:2]), batches[:cores]))
        started = time.perf_counter()
        vectors = list(pool.map(lambda batch: np.einsum("bsd,bs->bd", run(*batch[:2]), batch[2]), batches))
    print(time.perf_counter() - started)
    np.save(folder / "vectors.npy", np.concatenate(vectors))
