"""Holds connections open until standard input ends, and then checks that each still answers."""

import sys

import psycopg

QUERY = "SELECT count(*) FROM pgbench_branches"

connections = [psycopg.connect(autocommit=True) for _ in range(int(sys.argv[1]))]
for connection in connections:
    connection.execute(QUERY)
print("connected", flush=True)
sys.stdin.read()
for connection in connections:
    assert connection.execute(QUERY).fetchone() == (1,)
    connection.close()
