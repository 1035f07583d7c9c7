"""Makes the bundled weights. Run `python -m train --help` from a clone."""
