"""Timelines in files: OpenTimelineIO, Resolve's dialect of it, and REAPER's .RPP."""
