"""Resolve: menu scripts in Lua for every edition, and a Python module for Studio."""
