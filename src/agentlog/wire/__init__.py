"""What model APIs send and answer, read into one set of types. Pure.

It imports none of its modules, since that can fail where two threads first import different ones.
"""
