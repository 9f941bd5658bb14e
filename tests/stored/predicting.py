"""What a stored model of any kind predicts for a small file."""

from outsample.data.options import AS_FOUND
from outsample.model.batches import ReadsItsOwnRows


def outputs_for(model, path):
    if isinstance(model, ReadsItsOwnRows):
        [(_, outputs)] = model.batches(str(path), AS_FOUND)
        return outputs
    return model.outputs(getattr(model, "read", model.schema.read)(path))
