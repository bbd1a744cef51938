#!python
"""The command `restore` of the Python package.

The program itself lies within the package, from where it finds the wheel's libraries and cuFFT.
"""

import os
import signal
import sys

# Another copy of the package, as from a build folder, may come first and has no program.
places = [os.path.join(folder, "centerburst", "bin", "restore") for folder in sys.path]
program = next(filter(os.path.isfile, places), None)
if program is None:
    sys.exit("restore: centerburst/bin/restore is not on Python's path. Install the package again.")
# Python ignores these, which the program would inherit.
for number in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(number, signal.SIG_DFL)
os.execv(program, sys.argv)
