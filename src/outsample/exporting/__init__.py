"""`export`: a saved model is described once as a graph, which ONNX and SQL are written from."""
