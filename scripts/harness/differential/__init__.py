"""Random PHP programs, run with and without tusk."""
