"""The parts that every network here is built from."""
