"""Python runs this as it starts, in a confined bot whose command is `python`."""

import os
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

# By its own path, since a confined process may not list the folder around it.
_spec = spec_from_file_location("tourney", Path(__file__).parents[3] / "__init__.py")
if _spec and _spec.loader:
    sys.modules["tourney"] = module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules["tourney"])

    from tourney.sandbox.child import shims

    shims.home = os.getcwd()
    shims.install_shims()
