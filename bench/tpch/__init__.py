"""TPC-H's tables and 22 queries, written from its specification.

The distributions are the specification's but the random numbers are not dbgen's, so the answers
differ from the published ones, and the times are not TPC-H results.
"""
