"""Importing this lets a benchmark use the servers and data in `tests`, which is not an installed package."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
