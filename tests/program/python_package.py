"""The package from the build folder, for the test modules that need it."""

import os

import pytest

if "CENTERBURST_SANITIZED" in os.environ:
    pytest.skip("Python cannot load a sanitized library", allow_module_level=True)

import centerburst

__all__ = ["centerburst"]
