# Travellers and crews follow flight updates on an indexed broadcast. The parameter values are ours.
apiVersion: wattshed.dev/v1alpha1
kind: QueryNetwork
metadata: {name: airport}
spec:
  broadcast: {organization: indexed, bytesPerSecond: 125000, cycleSeconds: 10, indexEntryBytes: 16}
  server: {cyclesPerSecond: 10000000000}
  sources:
    - {name: flights, tuplesPerSecond: 12, tupleBytes: 200}
    - {name: weather, tuplesPerSecond: 5, tupleBytes: 160}
  operators:
    - {name: departures, type: select, input: flights, cyclesPerTuple: 4000, selectivity: 0.5}
    - {name: gates, type: project, input: departures, cyclesPerTuple: 3000, projectivity: 0.2}
    - {name: walking-routes, type: join, input: gates, cyclesPerTuple: 150000, projectivity: 12}
    - {name: delayed, type: select, input: departures, cyclesPerTuple: 6000, selectivity: 0.2}
    - {name: rebookings, type: join, input: delayed, cyclesPerTuple: 3000000, selectivity: 2, projectivity: 1.2}
    - {name: arrivals, type: select, input: flights, cyclesPerTuple: 4000, selectivity: 0.5}
    - {name: belt-loads, type: aggregate, input: arrivals, cyclesPerTuple: 80000, selectivity: 0.1, projectivity: 0.4}
    - {name: gusts, type: select, input: weather, cyclesPerTuple: 5000, selectivity: 0.1}
    - {name: stands-at-risk, type: join, input: gusts, cyclesPerTuple: 200000, selectivity: 6, projectivity: 1.5}
  clients:
    - {name: traveller, cyclesPerSecond: 1500000000, processWatts: 1.0, tuneWatts: 0.9, wakeJoules: 0.008, queries: [walking-routes]}
    - {name: stranded-traveller, cyclesPerSecond: 800000000, processWatts: 0.8, tuneWatts: 0.9, wakeJoules: 0.008, queries: [walking-routes, rebookings]}
    - {name: gate-agent, cyclesPerSecond: 1000000000, processWatts: 0.9, tuneWatts: 1.0, wakeJoules: 0.01, queries: [gates, rebookings]}
    - {name: baggage-crew, cyclesPerSecond: 300000000, processWatts: 0.3, tuneWatts: 1.2, wakeJoules: 0.02, queries: [belt-loads, stands-at-risk]}
    - {name: ramp-crew, cyclesPerSecond: 300000000, processWatts: 0.3, tuneWatts: 1.2, wakeJoules: 0.02, queries: [stands-at-risk]}
