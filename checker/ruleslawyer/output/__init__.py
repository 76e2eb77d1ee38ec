"""Results as text and as files, and a result read back to compare with."""
