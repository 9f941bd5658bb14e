"""Speed and accuracy beside the peers. `python -m benchmarks --help` lists the cases."""
