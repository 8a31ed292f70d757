"""A project's folder: its revisions and its takes."""
