"""A head and two one-core workers on 127.0.0.1. A line on the input kills a worker."""

import sys
from unittest.mock import patch

from ray._private.node import Node
from ray.cluster_utils import Cluster

LOCAL = {"node_ip_address": "127.0.0.1", "object_store_memory": 80 << 20}

if __name__ == "__main__":
    # Even with the dashboard and usage reporting off, a head starts this server, which asks the
    # clouds' metadata addresses and the name server where it runs. Ray has no setting against it.
    patch.object(Node, "start_api_server").start()
    cluster = Cluster(enable_token_auth=False)
    try:
        cluster.add_node(
            num_cpus=0,
            include_dashboard=False,
            no_monitor=True,
            include_log_monitor=False,
            _system_config={"enable_metrics_collection": False, "worker_niceness": 0},
            **LOCAL,
        )
        workers = [cluster.add_node(num_cpus=1, **LOCAL) for _ in range(2)]
        print("address", cluster.address, flush=True)
        for _line in sys.stdin:
            cluster.remove_node(workers.pop(), allow_graceful=False)
    finally:
        cluster.shutdown()
