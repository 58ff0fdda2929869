"""Imports matplotlib untouched by the user's settings, so that all users get the same figures."""

import os
import tempfile

# A stand-in for the home folder is kept until the program ends, and then removed.
_stand_in_home = None
if not os.access(os.path.expanduser("~"), os.W_OK):
    # matplotlib keeps its list of fonts in the home folder, and looks for fonts there.
    _stand_in_home = tempfile.TemporaryDirectory()
    os.environ["HOME"] = _stand_in_home.name
os.environ |= {"MPLBACKEND": "agg", "MATPLOTLIBRC": os.devnull}
os.environ.pop("MPLCONFIGDIR", None)

# A matplotlibrc in the working folder would be read, whatever the variables say.
_working_folder = os.open(".", os.O_PATH)
os.chdir("/")
try:
    import matplotlib
finally:
    os.chdir(_working_folder)
    os.close(_working_folder)

__all__ = ["matplotlib"]
