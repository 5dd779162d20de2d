name: "${name}"
includes: [{resource: true, file: /more.yaml, override: true}]
config: {topology.acker.executors: 1, topology.worker.max.heap.size.mb: 768, topology.component.cpu.pcore.percent: 20}
spouts:
  - {id: read, className: a.B, parallelism: ${sizes[0]}, cpuLoad: 10, onHeapMemoryLoad: 64, offHeapMemoryLoad: 8}
bolts:
  - {id: count, className: a.C, parallelism: 2, numTasks: 4}
streams:
  - {from: read, to: count, grouping: {type: FIELDS, args: [word], streamId: s}}
===
# A comment
name = w\u00f6rd\
  s
sizes: [2, 3]
===
config: {topology.workers: 2}
bolts: [{id: save, className: a.D}]
streams: [{from: count, to: save, grouping: {type: GLOBAL}}]
