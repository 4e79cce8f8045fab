"""Where pickles of format version 1 look for classes that are now in `ladle.ingest.text`."""

import sys

from ladle.ingest.text import cutting, steps

sys.modules[f"{__name__}.cutting"], sys.modules[f"{__name__}.steps"] = cutting, steps
