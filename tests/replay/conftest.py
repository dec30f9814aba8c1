collect_ignore = ["formats"]  # Made tests of released formats, which test_formats.py runs in a copy.
