// Ways to draw the unit Poincaré disk. `to` takes a point to the picture, whose radius is 1, and `from` takes it back.

import { expmap0, logmap0, times, toKlein, toPoincare, within } from "./geometry.js";

const GRIP = 0.985; // A pointer on the rim would be infinitely far away.

export const POINCARE = {
  name: "Poincaré",
  note: "Poincaré model: angles are true, geodesics are arcs, and the rim is infinitely far away.",
  to: (z) => z,
  from: (w) => within(GRIP, w),
  rim: true,
};

export const KLEIN = {
  name: "Klein",
  note: "Klein model: geodesics are straight, angles are not true, and points crowd the rim twice as fast.",
  to: (z) => toKlein(z),
  from: (w) => toPoincare(within(0.999, w)),
  rim: true,
};

// The circle is at the distance `reach` from the middle of the picture.
export const radial = (reach) => ({
  name: "Radius ∝ distance",
  note: "Radius is proportional to the distance from the middle of the picture. The dashed circle is not the rim.",
  to: (z) => times(2 / reach, logmap0(z)),
  from: (w) => expmap0(times(reach / 2, within(1.2, w))),
  rim: false,
});

export const PLANE = { name: "Plane", note: "The flat plane: distances are as they look.", to: (z) => z, from: (w) => w, rim: false };

// Coordinates as they are, with `extent` at radius 1: for the flat plane, and for disks of another curvature.
export const plain = (extent) => ({ to: (z) => times(1 / extent, z), from: (w) => times(extent, w), rim: false });
