"""What each request does, by joining the stages to a project."""
