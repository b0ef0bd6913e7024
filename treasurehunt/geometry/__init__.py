"""From shapes and a robot to cells, a graph of poses, and short, verified paths."""
