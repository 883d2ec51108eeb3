"""Runs queries over several tables, which each engine holds in a process of its own.

So each has its own peak of memory, and a query that crashes or never ends costs only its own row.
"""
