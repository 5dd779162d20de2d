# Rescue teams on a slow radio channel. Sending every result overruns the cycle, and sending the fewest bytes is too
# much work for the pager. The parameter values are ours.
apiVersion: wattshed.dev/v1alpha1
kind: QueryNetwork
metadata: {name: flood-watch}
spec:
  broadcast: {organization: sorted, bytesPerSecond: 12000, cycleSeconds: 5, indexEntryBytes: 16}
  server: {cyclesPerSecond: 5000000000}
  sources:
    - {name: gauges, tuplesPerSecond: 60, tupleBytes: 48}
    - {name: calls, tuplesPerSecond: 4, tupleBytes: 300}
  operators:
    - {name: rising, type: select, input: gauges, cyclesPerTuple: 3000, selectivity: 0.25}
    - {name: flooded-roads, type: join, input: rising, cyclesPerTuple: 200000, selectivity: 3, projectivity: 4}
    - {name: homes-at-risk, type: join, input: rising, cyclesPerTuple: 120000, selectivity: 2.5, projectivity: 3}
    - {name: crest-forecast, type: aggregate, input: rising, cyclesPerTuple: 5000000, selectivity: 0.1, projectivity: 2}
    - {name: urgent, type: select, input: calls, cyclesPerTuple: 20000, selectivity: 0.3}
    - {name: addresses, type: project, input: urgent, cyclesPerTuple: 4000, projectivity: 0.3}
    - {name: boat-routes, type: join, input: addresses, cyclesPerTuple: 9000000, projectivity: 4}
  clients:
    - {name: boat-team, cyclesPerSecond: 500000000, processWatts: 0.6, tuneWatts: 0.5, wakeJoules: 0.02, queries: [boat-routes, crest-forecast]}
    - {name: road-team, cyclesPerSecond: 1000000000, processWatts: 0.9, tuneWatts: 0.5, wakeJoules: 0.02, queries: [flooded-roads]}
    - {name: shelter, cyclesPerSecond: 2000000000, processWatts: 2.0, tuneWatts: 0.6, wakeJoules: 0.02, queries: [homes-at-risk, addresses]}
    - {name: pager, cyclesPerSecond: 48000000, processWatts: 0.05, tuneWatts: 0.1, wakeJoules: 0.001, queries: [crest-forecast]}
