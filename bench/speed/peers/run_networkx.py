"""Prints the best CPU seconds of NetworkX's PageRank over the edges on standard input, then each node's rank."""

import sys
import time

import networkx

RUNS = 3


def main() -> None:
    graph = networkx.Graph(tuple(map(int, line.split())) for line in sys.stdin)
    best = float("inf")
    for _ in range(RUNS):
        started = time.process_time()
        ranks = networkx.pagerank(graph)
        best = min(best, time.process_time() - started)
    print(best, *(ranks.get(node, 0) for node in range(max(graph) + 1)), sep="\n")


if __name__ == "__main__":
    main()
