# Jobs declare half the CPU that they really need.
apiVersion: wattshed.dev/v1alpha1
kind: Scenario
metadata: {name: declared-half}
spec:
  duration: 24h
  seed: 1
  noise: 0.05
  peakFill: 0.7
  peakThroughput: 1000
  minThroughput: 300
  declaredDemand: 0.5
