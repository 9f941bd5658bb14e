"""Pretrained models that turn pictures and texts into numbers. They see no label."""
