prometheus:
  url: https://metrics.example.com/prometheus
  timeout: 10s
  headers: {X-Scope-OrgID: factory}
  queries: {power: {query: a, timestampQuery: b, scope: wall}}
scrape:
  targets: [{url: "http://a.example:9100/metrics?x=1", node: a, metrics: {power: 'watts{a="b"}'}}]
match: {node: [node, instance], aliases: {a: b}}
maxAge: 2m
controller: {period: 10m, driftShare: 0.2}
control: {headroom: 0.2, maxMovesPerHour: 4}
meters:
  - {type: shelly, node: node, url: "http://plug.example", channel: 1}
  - {type: model, power: {watts: [1, 2]}}
