"""Strict stand-ins for the two hosts, which follow the vendors' documented behaviour."""
