# A steady load at its peak, read with 5% noise.
apiVersion: wattshed.dev/v1alpha1
kind: Scenario
metadata: {name: steady}
spec:
  duration: 24h
  seed: 1
  noise: 0.05
  peakFill: 0.7
  peakThroughput: 1000
  minThroughput: 300
