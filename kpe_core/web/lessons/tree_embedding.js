// Embeds a hierarchy at curvature -c so that distances match path lengths, and measures how well they do.
// The disk and the plane run this same code, from the same start and on the same pairs.

import { distance, einsteinMidpoint, expmap, logmap, mobiusAdd, negative, polar, times } from "../geometry.js";

export const STEPS = 240;
const GROWING = 0.7; // The share of the steps over which the edges grow.
const LAST_RATE = 0.3;
const PAIRS_A_NODE = 24;
const PAIRS_A_STEP = 6000;
const NEARBY_EVERY = 4; // Pairs drawn evenly would hardly ever be parent and child.
const LONGEST_REACH = 22; // Farther out than this, 64-bit coordinates begin to round onto the rim.

// Each node's neighbours, and the number of edges between every two nodes.
export function graphOf({ names, edges }) {
  const neighbours = names.map(() => []);
  for (const [child, parent] of edges) neighbours[child].push(parent), neighbours[parent].push(child);
  const hops = names.map((_, start) => {
    const row = new Int16Array(names.length).fill(-1);
    const queue = [start];
    row[start] = 0;
    for (const node of queue) {
      for (const next of neighbours[node]) if (row[next] < 0) (row[next] = row[node] + 1), queue.push(next);
    }
    return row;
  });
  const diameter = Math.max(...hops.map((row) => Math.max(...row)));
  return { neighbours, hops, diameter, longestEdge: (2 * LONGEST_REACH) / diameter };
}

function seededRandom(seed) {
  let state = (seed * 2654435761) % 2147483647;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

export class Embedding {
  step = 0;

  constructor(graph, { c, edge, seed }) {
    Object.assign(this, { graph, c, edge, random: seededRandom(seed) });
    this.points = graph.hops.map(() => polar(0.4 * Math.sqrt(this.random()), 2 * Math.PI * this.random()));
  }

  // Stochastic gradient descent on Σ (d / (edge × hops) - 1)²: a node slides along the geodesic to another.
  // The edges start short, so that the branches can untangle while the space around them is still nearly flat.
  train() {
    const { graph, points, c, random } = this;
    const time = this.step++ / STEPS;
    const edge = this.edge * Math.min(1, 0.02 + time / GROWING);
    const rate = graph.diameter ** 2 * (LAST_RATE / graph.diameter ** 2) ** time;
    const rounds = Math.max(PAIRS_A_NODE, Math.round(PAIRS_A_STEP / points.length));
    for (let round = 0; round < rounds; round++) {
      for (let node = 0; node < points.length; node++) {
        const other = round % NEARBY_EVERY ? Math.floor(random() * points.length) : this.#walk(node, 1 + Math.floor(random() * 4));
        const hops = graph.hops[node][other];
        const now = distance(points[node], points[other], c);
        if (!hops || now < 1e-9) continue;
        const share = (Math.min(1, rate / hops ** 2) * (now - edge * hops)) / (2 * now);
        points[node] = expmap(points[node], times(share, logmap(points[node], points[other], c)), c);
      }
    }
    const back = negative(einsteinMidpoint(points, c));
    this.points = points.map((point) => mobiusAdd(back, point, c));
  }

  #walk(node, length) {
    for (let step = 0; step < length; step++) {
      const { neighbours } = this.graph;
      node = neighbours[node][Math.floor(this.random() * neighbours[node].length)];
    }
    return node;
  }

  // Distortion is the mean of |d / (edge × hops) - 1| over all pairs. Mean average precision is 1 when the nodes
  // nearest to each node are just its parents and children.
  measure() {
    const { graph, points, c, edge } = this;
    const row = new Float64Array(points.length);
    let [errors, precisions] = [0, 0];
    points.forEach((point, node) => {
      for (let other = 0; other < row.length; other++) {
        row[other] = other === node ? Infinity : distance(point, points[other], c);
        if (other !== node) errors += Math.abs(row[other] / (edge * graph.hops[node][other]) - 1);
      }
      const own = graph.neighbours[node].map((other) => row[other]);
      const asNear = (distances, limit) => distances.reduce((count, each) => count + (each <= limit), 0);
      precisions += own.reduce((sum, limit) => sum + asNear(own, limit) / asNear(row, limit), 0) / own.length;
    });
    return { distortion: errors / (row.length * (row.length - 1)), precision: precisions / row.length };
  }
}
