# The load swings between 20% and 100% of its peak, lowest at midnight.
apiVersion: wattshed.dev/v1alpha1
kind: Scenario
metadata: {name: day-and-night}
spec:
  duration: 24h
  seed: 1
  noise: 0.05
  peakFill: 0.7
  peakThroughput: 1000
  minThroughput: 300
  load:
    sine: {low: 0.2, high: 1, period: 24h}
