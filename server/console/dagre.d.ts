// The part of dagre that the console uses. Its own types are spread over many files and two packages.
declare namespace dagre {
  type Point = { x: number; y: number };
  type Size = { width: number; height: number };

  namespace graphlib {
    class Graph {
      setGraph(options: { rankdir: 'LR'; align?: 'UL'; ranksep: number; nodesep: number; marginx: number; marginy: number }): this;
      setNode(id: string, size: Size): this;
      setEdge(from: string, to: string, options: object): this;
      graph(): Size;
      node(id: string): Point;
      edge(from: string, to: string): { points: Point[] };
    }
  }

  function layout(graph: graphlib.Graph): void;
}
