# What Wattshed's default queries need. Put in your own hosts: each must be the name or an alias of a node in the Fleet.
global:
  scrape_interval: 15s

scrape_configs:
  # Everything, from `wattshed agent` on each node. Without agents, use the next two jobs instead.
  - job_name: wattshed-agent
    static_configs:
      - targets: [nc1:9477, rpi1:9477, rpi2:9477]

  # Liveness, CPU, memory and power, from node_exporter on each node.
  - job_name: node
    static_configs:
      - targets: [nc1:9100, rpi1:9100, rpi2:9100]

  # Latency, from blackbox_exporter on each node (see blackbox.yml). One group for each node that probes.
  - job_name: latency
    metrics_path: /probe
    params:
      module: [icmp]
    static_configs:
      - labels: {__prober: "nc1:9115"}
        targets: [rpi1, rpi2]
      - labels: {__prober: "rpi1:9115"}
        targets: [nc1, rpi2]
      - labels: {__prober: "rpi2:9115"}
        targets: [nc1, rpi1]
    relabel_configs:
      - source_labels: [__address__]
        target_label: __param_target
      - source_labels: [__address__]
        target_label: instance
      # A probe's series do not say where it ran, and a link has two ends.
      - source_labels: [__prober]
        regex: '(.+):\d+'
        target_label: source
      - source_labels: [__prober]
        target_label: __address__

  # The controller itself. If it has tokens, add `authorization: {credentials_file: FILE}` with a read-only one.
  - job_name: wattshed
    static_configs:
      - targets: [127.0.0.1:8080]
