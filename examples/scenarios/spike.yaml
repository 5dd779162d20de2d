# A third of the peak load, and three times that for one hour.
apiVersion: wattshed.dev/v1alpha1
kind: Scenario
metadata: {name: spike}
spec:
  duration: 24h
  seed: 1
  noise: 0.05
  peakFill: 0.7
  peakThroughput: 1000
  minThroughput: 300
  load:
    share: 0.3333
    spikes: [{at: 12h, for: 1h, factor: 3}]
