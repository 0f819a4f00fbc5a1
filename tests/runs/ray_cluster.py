"""A Ray cluster of two nodes on loopback. It prints its address, and ends with standard input."""

import sys
from unittest.mock import patch

from ray.cluster_utils import Cluster

if __name__ == "__main__":
    # Ray's API server asks cloud metadata addresses where it runs, even with usage reports off.
    with patch("ray._private.node.Node.start_api_server"):
        cluster = Cluster()
        for _ in range(2):
            cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", object_store_memory=10**8)
    try:
        print(cluster.address, flush=True)
        sys.stdin.read()
    finally:
        cluster.shutdown()
