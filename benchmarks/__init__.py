"""Speed and quality beside rivals. Run each as `python -m benchmarks.NAME` from the checkout."""
