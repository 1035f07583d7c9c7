"""Training and scoring the counter."""
