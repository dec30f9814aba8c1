"""The seam that the OpenAI and Anthropic SDKs share, and every private name of theirs that we use.

`client.py` opens a step around the SDK's `request` and marks the HTTP request that it builds;
`tap.py` sees each marked request go out, and copies its response as the program reads it.
"""
