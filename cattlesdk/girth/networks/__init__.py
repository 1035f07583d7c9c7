"""The networks of the girth pipeline, a file each."""
