"""Scoring spotters and instructions against labelled clips."""
