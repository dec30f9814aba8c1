"""Bugs from public reports, kept to show what to expect. One that is tuned on moves out.

Each program reproduces its report's fault with data of its own. Facts and faulty steps are model-labelled.
"""

from benchmarks.evidence.held_out import on_frameworks, without_frameworks

CASES = on_frameworks.CASES | without_frameworks.CASES
