# A hall on a dirty grid, and a field station with a cleaner one, a solar roof and batteries. The figures are made up.
apiVersion: wattshed.dev/v1alpha1
kind: Fleet
metadata: {name: two-sites}
spec:
  objective: carbon
  zones:
    - {name: hall, gramsPerKWh: 450}
    - {name: field, gramsPerKWh: 300}
  nodes:
    - {name: hall1, zone: hall, cpu: 4, memory: 8Gi, power: {profile: raspberry-pi-5}}
    - {name: hall2, zone: hall, cpu: 4, memory: 8Gi, power: {profile: raspberry-pi-5}}
    - {name: hall3, zone: hall, cpu: 4, memory: 8Gi, power: {profile: raspberry-pi-5}}
    - {name: server, zone: hall, cpu: 8, memory: 32Gi, power: {watts: [22, 45, 83]}}
    - {name: field1, zone: field, cpu: 6, memory: 8Gi, power: {profile: jetson-orin-nano}, battery: {wattHours: 40}}
    - {name: field2, zone: field, cpu: 6, memory: 8Gi, power: {profile: jetson-orin-nano}, battery: {wattHours: 60}}
    - {name: field3, zone: field, cpu: 8, memory: 32Gi, power: {profile: jetson-agx-orin}}
  links:
    - {between: [hall, hall], latencyMs: 0.5}
    - {between: [field, field], latencyMs: 0.5}
    - {between: [hall, field], latencyMs: 8}
---
apiVersion: wattshed.dev/v1alpha1
kind: StreamJob
metadata: {name: inspect}
spec:
  minThroughput: 300
  maxLatencyMs: 40
  operators:
    - {name: decode, parallelism: 4, cpu: 600m, memory: 256Mi}
    - {name: detect, parallelism: 8, cpu: 700m, memory: 512Mi}
    - {name: report, parallelism: 2, cpu: 400m, memory: 256Mi}
  streams:
    - {from: decode, to: detect}
    - {from: detect, to: report, grouping: fields}
