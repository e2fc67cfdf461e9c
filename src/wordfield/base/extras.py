"""Optional packages."""

import shlex
import sys
from importlib import import_module
from typing import Any

from wordfield.base.errors import MissingPackageError


def require(package: str, purpose: str, requirement: str | None = None) -> Any:
    """Import a package, or say how to install it into the running Python."""
    try:
        return import_module(package)
    except ModuleNotFoundError as error:
        if error.name != package:
            raise
        command = shlex.join([sys.executable, "-m", "pip", "install", requirement or package])
        raise MissingPackageError(f"{purpose} needs {package}. Install it with: {command}") from None
