# For blackbox_exporter on each node. ICMP needs CAP_NET_RAW, or a group within the sysctl net.ipv4.ping_group_range.
modules:
  icmp:
    prober: icmp
    timeout: 5s
    icmp:
      # The default, IPv6, may take another route than the streams do.
      preferred_ip_protocol: ip4
