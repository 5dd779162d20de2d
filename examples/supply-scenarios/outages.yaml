# For examples/two-sites.yaml: the field loses its mains twice a day, for longer than its batteries last.
apiVersion: wattshed.dev/v1alpha1
kind: Scenario
metadata: {name: outages}
spec:
  outages: [{zone: field, at: 1h, for: 7h, every: 12h}]
