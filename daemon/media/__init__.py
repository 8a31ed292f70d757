"""Reading pictures and writing audio files."""
