"""Stable Audio, through stable-audio-tools. Only `engine` and `setup` may be imported outside a worker."""
