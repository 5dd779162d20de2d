# Jobs declare twice the CPU that they really need.
apiVersion: wattshed.dev/v1alpha1
kind: Scenario
metadata: {name: declared-double}
spec:
  duration: 24h
  seed: 1
  noise: 0.05
  peakFill: 0.7
  peakThroughput: 1000
  minThroughput: 300
  declaredDemand: 2
