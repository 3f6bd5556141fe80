"""`python -m amsf` is the `amsf` command."""

from amsf.cli import main

raise SystemExit(main())
