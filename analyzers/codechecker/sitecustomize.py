"""Keep CodeChecker's analyzers in its process group, so that they end with it.

CodeChecker gives each one a session of its own, where it would run on after
Ctrl-C or a time limit. Python imports this module when it starts.
"""

import importlib
import os
import sys


def stay_in_group() -> None:
    """Stand in for os.setsid."""


def import_shadowed_module() -> None:
    """Run the installation's own sitecustomize, if it has one."""
    sys.path.remove(os.path.dirname(__file__))
    this = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = this


os.setsid = stay_in_group
import_shadowed_module()
