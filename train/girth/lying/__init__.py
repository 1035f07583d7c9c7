"""Renders lying cattle, as no photos of real ones with a taped girth are public."""
