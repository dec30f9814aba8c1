"""Bugs written after tuning had stopped, with model-labelled facts. One that is tuned on moves out."""

from benchmarks.evidence.held_out import control, replies, requests, results, silent

CASES = control.CASES | replies.CASES | requests.CASES | results.CASES | silent.CASES
