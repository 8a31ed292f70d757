"""Recordings from a folder that the editor chooses. It is only ever read."""
