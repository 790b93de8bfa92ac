"""The recipe behind `paraph train`. It alone needs PyTorch."""
