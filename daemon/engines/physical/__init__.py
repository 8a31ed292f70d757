"""Sounds synthesized from physical models, with no weights and no recordings."""
