"""Training and scoring the girth estimator."""
