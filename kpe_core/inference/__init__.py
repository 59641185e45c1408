"""How models run on this machine: ONNX Runtime, and the sharing of cores."""
