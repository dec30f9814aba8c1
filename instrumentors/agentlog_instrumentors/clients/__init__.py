"""Records model calls at the HTTP client, whichever library made them. Their private names stay here.

Each client has two hooks. The outer one tests the route and opens an `Exchange`, which holds what belongs
together. The inner one sees each `Attempt` leave, and copies its response as the program reads it.
An SDK's own hook opens the exchange further out, around its retries.
"""
