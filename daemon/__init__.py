"""The daemon and its command line."""

import os

# Some sites set this to years, meaning "never", and httpcore2 2.19 overflows on more than 24 days.
if float(os.environ.get("HF_HUB_ETAG_TIMEOUT") or 0) > 86400:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = "86400"
