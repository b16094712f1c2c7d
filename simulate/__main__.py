"""Write test-data/ again: ``python -m simulate [FOLDER]``."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path

import simulate

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "test-data")
folder.mkdir(exist_ok=True)
for found in pkgutil.iter_modules(simulate.__path__):
    if found.name != "__main__" and hasattr(module := import_module(f"simulate.{found.name}"), "write_test_data"):
        module.write_test_data(folder)
