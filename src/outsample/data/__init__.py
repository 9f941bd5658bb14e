"""Files and frames to a typed dataset."""
