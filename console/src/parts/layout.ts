import dagre from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Layout extends Size {
  /** In the order of the boxes. */
  centres: Point[];
  /** In the order of the edges: where each bends between its ends. */
  bends: Point[][];
}

/** Beyond this many boxes and edges, a drawing is slow to make and too dense to read. */
export const MOST_TO_DRAW = 600;

/** Left to right. Edges join boxes by their index. */
export function layOut(boxes: Size[], edges: [number, number][], gaps: { across: number; along: number }): Layout {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  const frame = { rankdir: "LR", nodesep: gaps.across, ranksep: gaps.along, edgesep: 8, marginx: 10, marginy: 10 };
  const whole = { ...frame, width: 0, height: 0 };
  const nodes = boxes.map((box) => ({ ...box, x: 0, y: 0 }));
  const lines = edges.map(() => ({ points: [] as Point[] }));
  graph.setGraph(whole);
  nodes.forEach((node, index) => graph.setNode(String(index), node));
  edges.forEach(([from, to], index) => graph.setEdge(String(from), String(to), lines[index], String(index)));
  dagre.layout(graph);
  const bends = lines.map(({ points }) => (points.length > 3 ? points.slice(1, -1) : []));
  return { width: boxes.length ? whole.width : 0, height: boxes.length ? whole.height : 0, centres: nodes, bends };
}

/** An SVG path through the points that is level at each. */
export function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      if (!last) return `M${x},${y}`;
      const middle = (last.x + x) / 2;
      return `C${middle},${last.y} ${middle},${y} ${x},${y}`;
    })
    .join("");
}
