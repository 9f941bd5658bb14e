"""From a dataset to a finished result: choosing, estimating, findings, storage."""
