#!python
"""The command `restore` of the Python package.

The program itself lies within the package, from where it finds the wheel's libraries and cuFFT.
"""

import importlib.util
import os
import signal
import sys

# Finding the package takes far less time than importing it.
package = importlib.util.find_spec("centerburst")
program = os.path.join(os.path.dirname(package.origin), "bin", "restore")
# Python ignores these, which the program would inherit.
for number in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(number, signal.SIG_DFL)
os.execv(program, sys.argv)
