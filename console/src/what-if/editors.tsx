import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { jobId, type Job, type NodeStatus } from "../documents";
import { Choice, NumberField } from "../parts/fields";
import type { Changes, JobChange, NodeChange } from "./changes";

const GIBIBYTE = 2 ** 30;

interface Props {
  changes: Changes;
  onChange: (changes: Changes) => void;
}

export function JobEditor({ jobs, changes, onChange }: Props & { jobs: Job[] }): JSX.Element | null {
  const [chosen, choose] = useState("");
  const job = jobs.find((each) => jobId(each) === chosen) ?? jobs[0];
  if (!job) return null;
  const { name, namespace } = job.metadata;
  const own = changes.jobs.find((each) => each.name === name && each.namespace === namespace);
  const { weights, maxLatencyMs } = { ...job.spec, ...own };
  const set = (fields: Partial<JobChange>) =>
    onChange({
      ...changes,
      jobs: [...changes.jobs.filter((each) => each !== own), { name, namespace, ...own, ...fields }],
    });
  return (
    <fieldset>
      <legend>A job</legend>
      <Choice label="Job" value={jobId(job)} choices={jobs.map(jobId)} onChange={choose} />
      <NumberField
        label="Latency bound, ms"
        value={maxLatencyMs ?? undefined}
        onChange={(bound) => set({ maxLatencyMs: bound })}
        onClear={() => set({ maxLatencyMs: null })}
      />
      {(["resource", "network", "power"] as const).map((key) => (
        <NumberField
          key={key}
          label={`Weight of ${key}`}
          value={weights[key]}
          onChange={(weight) => set({ weights: { ...weights, [key]: weight } })}
        />
      ))}
      <p class="footnote">
        The bound holds optimize. The weights steer powerstorm, and optimize too if there is no bound.
      </p>
    </fieldset>
  );
}

/** Keeps the curve's shape between its new ends. */
function stretched(watts: number[], idle: number, peak: number): number[] {
  const [low = 0, high = 0] = [watts.at(0), watts.at(-1)];
  if (high === low) return [idle, peak];
  return watts.map((point) => Number((idle + ((peak - idle) * (point - low)) / (high - low)).toFixed(2)));
}

export function NodeEditor({ nodes, changes, onChange }: Props & { nodes: NodeStatus[] }): JSX.Element | null {
  const [chosen, choose] = useState("");
  const node = nodes.find((each) => each.name === chosen) ?? nodes[0];
  if (!node) return null;
  const own = changes.nodes.find((each) => each.name === node.name);
  const set = (fields: Partial<NodeChange>) =>
    onChange({
      ...changes,
      nodes: [...changes.nodes.filter((each) => each !== own), { name: node.name, ...own, ...fields }],
    });
  const { watts } = own?.power ?? node.curve;
  const [idle = 0, peak = 0] = [watts.at(0), watts.at(-1)];
  const setCurve = (low: number, high: number) =>
    set({ power: { watts: stretched(node.curve.watts, low, high), standbyWatts: node.curve.standbyWatts } });
  const drained = node.state === "drained";
  return (
    <fieldset>
      <legend>A node</legend>
      <Choice label="Node" value={node.name} choices={nodes.map((each) => each.name)} onChange={choose} />
      <NumberField label="Cores" value={own?.cpu ?? node.cpu} onChange={(cpu) => set({ cpu })} />
      <NumberField
        label="Memory, GiB"
        value={own?.memory ? parseFloat(own.memory) : Number((node.memoryBytes / GIBIBYTE).toFixed(2))}
        onChange={(size) => set({ memory: `${size}Gi` })}
      />
      <NumberField label="Watts when idle" value={idle} onChange={(low) => setCurve(low, peak)} />
      <NumberField label="Watts at full load" value={peak} onChange={(high) => setCurve(idle, high)} />
      <label>
        Drained
        <input
          type="checkbox"
          checked={own?.drained ?? drained}
          onChange={({ currentTarget: { checked } }) => set({ drained: checked === drained ? undefined : checked })}
        />
      </label>
    </fieldset>
  );
}
