"""Choosing family, setting, blend, calibration and threshold from out-of-fold predictions."""
