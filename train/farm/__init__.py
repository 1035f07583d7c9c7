"""Teaches a model your own cameras and herd."""
