collect_ignore = ["stored"]  # its `.rules` files are inputs, and no tests of ours
