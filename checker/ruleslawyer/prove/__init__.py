"""Proofs and counterexamples from Z3."""
