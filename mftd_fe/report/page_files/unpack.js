// Surfaces and their stress, from the text that solids/packing.py writes.

async function unpacked(text) {
  const deflated = new Blob([Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0))]);
  const bytes = new Uint8Array(await new Response(deflated.stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
  const count = bytes.length / 4;
  let number = 0;
  return new Int32Array(count).map((_, at) => {
    const code = bytes[at] | (bytes[count + at] << 8) | (bytes[2 * count + at] << 16) | (bytes[3 * count + at] << 24);
    return (number += (code >>> 1) ^ -(code & 1));
  });
}

async function coordinates({ points, origin, step }) {
  const numbers = await unpacked(points), count = numbers.length / 3;
  const [x, y, z] = origin.map((low, axis) => Float64Array.from(numbers.subarray(axis * count, (axis + 1) * count), (each) => low + step * each));
  return { x, y, z };
}

function corners(triangles) {
  const [i, j, k] = [0, 1, 2].map((corner) => triangles.filter((_, at) => at % 3 === corner));
  return { i, j, k };
}

let designMesh;

// The points and triangles as Plotly names them, and any stress as a share of the peak: by triangle for voxels.
async function unpackSurface(surface) {
  const shares = surface.levels && Float32Array.from(await unpacked(surface.levels), (level) => level / 254);
  if (!surface.facets) return [{ ...await coordinates(surface), ...corners(await unpacked(surface.triangles)) }, shares];

  const { layout, count } = SCENE.mesh, split = layout[0].length;
  const [points, cells] = await (designMesh ??= Promise.all([coordinates(SCENE.mesh), unpacked(SCENE.mesh.cells)]));
  const triangles = Int32Array.from([...await unpacked(surface.facets)].flatMap((facet) => (
    layout[facet % layout.length].flat().map((node) => cells[node * count + Math.floor(facet / layout.length)])
  )));
  const byTriangle = shares && Float32Array.from({ length: split * shares.length }, (_, at) => shares[Math.floor(at / split)]);
  return [{ ...points, ...corners(triangles), flatshading: true, intensitymode: "cell" }, byTriangle];
}
