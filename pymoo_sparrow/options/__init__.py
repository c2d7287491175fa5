"""Each option's default, check and help, stated once for the library and the command.

Nothing here imports NumPy or pandas, so that `--help` is quick.
"""
