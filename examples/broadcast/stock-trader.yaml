# The broadcast paper's example: traders on the floor of an exchange. Each query keeps NASDAQ quotes, drops columns,
# joins them with one trader's portfolio, and sums the profit every 30 seconds. Some traders also watch their positions.
# The paper gives no parameter values: all of these are ours.
apiVersion: wattshed.dev/v1alpha1
kind: QueryNetwork
metadata: {name: stock-trader}
spec:
  broadcast: {organization: sorted, bytesPerSecond: 250000, cycleSeconds: 30, indexEntryBytes: 16}
  server: {cyclesPerSecond: 30000000000}
  sources:
    - {name: quotes, tuplesPerSecond: 40, tupleBytes: 120}
  operators:
    - {name: nasdaq, type: select, input: quotes, cyclesPerTuple: 5000, selectivity: 0.3}
    - {name: prices, type: project, input: nasdaq, cyclesPerTuple: 2000, projectivity: 0.25}
    - {name: day-positions, type: join, input: prices, cyclesPerTuple: 40000, selectivity: 1.5, projectivity: 2}
    - {name: day-profit, type: aggregate, input: day-positions, cyclesPerTuple: 60000, selectivity: 0.02}
    - {name: fund-positions, type: join, input: prices, cyclesPerTuple: 90000, selectivity: 2.5, projectivity: 2}
    - {name: fund-profit, type: aggregate, input: fund-positions, cyclesPerTuple: 250000, selectivity: 0.05}
    - {name: swing-positions, type: join, input: prices, cyclesPerTuple: 30000, selectivity: 1.2, projectivity: 2}
    - {name: swing-profit, type: aggregate, input: swing-positions, cyclesPerTuple: 150000, selectivity: 0.02}
    - {name: big-moves, type: select, input: quotes, cyclesPerTuple: 8000, selectivity: 0.02}
    - {name: headlines, type: join, input: big-moves, cyclesPerTuple: 400000, selectivity: 2, projectivity: 3}
  clients:
    - {name: day-trader, cyclesPerSecond: 1000000000, processWatts: 0.8, tuneWatts: 1.0, wakeJoules: 0.01, queries: [day-positions, day-profit]}
    - {name: fund-manager, cyclesPerSecond: 600000000, processWatts: 0.6, tuneWatts: 1.1, wakeJoules: 0.01, queries: [fund-profit, headlines]}
    - {name: swing-trader, cyclesPerSecond: 1000000000, processWatts: 0.8, tuneWatts: 1.0, wakeJoules: 0.01, queries: [swing-positions, swing-profit]}
    - {name: risk-officer, cyclesPerSecond: 400000000, processWatts: 0.5, tuneWatts: 0.9, wakeJoules: 0.015, queries: [day-profit, fund-profit, swing-profit]}
    - {name: reporter, cyclesPerSecond: 2000000000, processWatts: 1.2, tuneWatts: 1.0, wakeJoules: 0.01, queries: [headlines]}
