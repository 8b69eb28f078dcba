"""The frozen types that pass between stages. They hold no algorithms."""
