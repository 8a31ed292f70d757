"""A host's items against what it was last given: edits one way, changes for the host the other."""
