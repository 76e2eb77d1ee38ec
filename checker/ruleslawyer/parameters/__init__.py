"""Which parameter values and starts exist, through python-constraint."""
