"""The bugs that the selection was tuned on. All labels are model-labelled."""

from benchmarks.evidence.tuning import control, replies, requests, results, silent

CASES = control.CASES | replies.CASES | requests.CASES | results.CASES | silent.CASES
