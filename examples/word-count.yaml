# A small job to try on a Fleet of your own, such as one from `wattshed discover`.
apiVersion: wattshed.dev/v1alpha1
kind: StreamJob
metadata: {name: word-count}
spec:
  maxLatencyMs: 100
  operators:
    - {name: read, cpu: 200m, memory: 128Mi}
    - {name: split, parallelism: 2, cpu: 250m, memory: 128Mi}
    - {name: count, parallelism: 2, cpu: 250m, memory: 128Mi}
  streams:
    - {from: read, to: split}
    - {from: split, to: count, grouping: fields}
