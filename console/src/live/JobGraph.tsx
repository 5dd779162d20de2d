import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { jobId, type Assignments, type Job } from "../documents";
import { counted, shortened } from "../format";
import { curveThrough, layOut, MOST_TO_DRAW } from "../parts/layout";
import { Hint, Swatch } from "../parts/notices";

const BOX = { width: 136, height: 62 };
const INSET = 8;
const MOST_IN_LEGEND = 24;

function tasksPerNode(tasks: string[]): [string, number][] {
  const counts = new Map<string, number>();
  for (const node of [...tasks].sort()) counts.set(node, (counts.get(node) ?? 0) + 1);
  return [...counts];
}

const described = ([node, tasks]: [string, number]) => (tasks > 1 ? `${node} ×${tasks}` : node);

function OperatorBox({ name, tasks, colours }: { name: string; tasks: string[]; colours: Map<string, string> }) {
  const nodes = tasksPerNode(tasks);
  const where = nodes.map(described).join(", ") || "not placed";
  const perTask = (BOX.width - 2 * INSET) / tasks.length;
  let before = 0;
  return (
    <g role="img" aria-label={`${name}: ${where}`}>
      <title>{`${name}: ${where}`}</title>
      <rect class="box" {...BOX} rx={6} />
      <text class="name" x={INSET} y={18}>
        {shortened(name, 16)}
      </text>
      {nodes.map(([node, count]) => {
        const x = INSET + perTask * before;
        before += count;
        return (
          <rect key={node} class="tasks" x={x} y={26} width={perTask * count} height={12} fill={colours.get(node)} />
        );
      })}
      <text class="where" x={INSET} y={53}>
        {nodes.length > 2 ? `${counted(tasks.length, "task")}, ${counted(nodes.length, "node")}` : shortened(where, 20)}
      </text>
    </g>
  );
}

export function JobGraph({
  job,
  assignments,
  colours,
}: {
  job: Job;
  assignments: Assignments;
  colours: Map<string, string>;
}): JSX.Element {
  const names = job.spec.operators.map((operator) => operator.name);
  // As text, so that an unchanged job is not laid out again at each refresh.
  const shape = JSON.stringify([
    names.length,
    (job.spec.streams ?? []).map(({ from, to }) => [names.indexOf(from), names.indexOf(to)]),
  ]);
  const drawing = useMemo(() => {
    const [count, edges] = JSON.parse(shape) as [number, [number, number][]];
    if (count + edges.length > MOST_TO_DRAW) return undefined;
    return {
      edges,
      ...layOut(
        Array.from({ length: count }, () => BOX),
        edges,
        { across: 16, along: 44 },
      ),
    };
  }, [shape]);
  if (!drawing)
    return (
      <Hint>
        This job is too large to draw. <code>wattshed explain</code> lists where it runs.
      </Hint>
    );

  const tasksOf = new Map(Object.entries(assignments));
  const nodes = tasksPerNode([...tasksOf.values()].flat());
  const side = (box: number, direction: number) => {
    const { x, y } = drawing.centres[box] ?? { x: 0, y: 0 };
    return { x: x + (direction * BOX.width) / 2, y };
  };
  return (
    <>
      <div class="scroller" tabIndex={0}>
        <svg
          class="job-graph"
          width={drawing.width}
          height={drawing.height}
          role="group"
          aria-label={`Graph of ${jobId(job)}`}
        >
          <marker id="arrow" viewBox="0 0 8 8" refX={8} refY={4} markerWidth={6} markerHeight={6} orient="auto">
            <path d="M0,0 L8,4 L0,8z" />
          </marker>
          {drawing.edges.map(([from, to], index) => (
            <path
              key={index}
              class="stream"
              marker-end="url(#arrow)"
              d={curveThrough([side(from, 1), ...(drawing.bends[index] ?? []), side(to, -1)])}
            />
          ))}
          {names.map((name, index) => (
            <g key={name} transform={`translate(${side(index, -1).x},${side(index, -1).y - BOX.height / 2})`}>
              <OperatorBox name={name} tasks={tasksOf.get(name) ?? []} colours={colours} />
            </g>
          ))}
        </svg>
      </div>
      <ul class="legend" aria-label="Nodes of this job">
        {nodes.slice(0, MOST_IN_LEGEND).map((entry) => (
          <li key={entry[0]}>
            <Swatch colour={colours.get(entry[0])} />
            {described(entry)}
          </li>
        ))}
        {nodes.length > MOST_IN_LEGEND && <li>and {nodes.length - MOST_IN_LEGEND} more</li>}
      </ul>
    </>
  );
}
