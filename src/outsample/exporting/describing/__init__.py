"""Each part of a saved model as steps of a graph, mirroring its `apply` or `predict`."""
