# Every three hours, a node that is in use is lost for 20 minutes.
apiVersion: wattshed.dev/v1alpha1
kind: Scenario
metadata: {name: node-losses}
spec:
  duration: 24h
  seed: 1
  noise: 0.05
  peakFill: 0.7
  peakThroughput: 1000
  minThroughput: 300
  nodeLosses: [{at: 2h, for: 20m, every: 3h}]
