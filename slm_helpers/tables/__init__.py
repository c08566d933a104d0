"""A learner's own file: its rows, its header, its values, and which columns to set aside."""
