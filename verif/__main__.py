"""`python -m verif` is the `verif` command."""

import sys

from verif.cli.main import main

sys.exit(main())
