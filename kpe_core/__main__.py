"""``python -m kpe_core`` is the ``kpe`` command."""

import sys

from kpe_core.cli import main

sys.exit(main())
