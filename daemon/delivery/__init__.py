"""Takes to stems, mix, preview and timelines."""
