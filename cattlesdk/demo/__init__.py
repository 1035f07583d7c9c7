"""The web page: one file for each tab."""
