"""Measures what augmentation does to a trained model; see docs/augment-effect.md."""
