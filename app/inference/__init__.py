"""Model files and ONNX Runtime."""
