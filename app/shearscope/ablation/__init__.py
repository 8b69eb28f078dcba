"""An ablation: before and after, their alignment, and the margin."""
