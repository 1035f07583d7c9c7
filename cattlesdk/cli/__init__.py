"""The `cattle` command."""
