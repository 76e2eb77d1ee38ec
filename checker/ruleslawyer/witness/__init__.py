"""Witnesses: replayed, and made small."""
