// The drawings of a plane problem and its parts.

function lines(polylines, style) {
  const points = polylines.flatMap((line) => [...line, [null, null]]);
  return { x: points.map(([x]) => x), y: points.map(([, y]) => y), mode: "lines", hoverinfo: "skip", showlegend: false, ...style };
}

// A ring that runs the other way makes a hole.
const reversed = (rings) => rings.map((ring) => [...ring].reverse());
const filled = (rings, fillcolor, style) => lines(rings, { fill: "toself", fillcolor, line: { width: 0 }, ...style });

const [LEFT, BOTTOM, RIGHT, TOP] = SCENE.bounds;
const EXTENT = Math.max(RIGHT - LEFT, TOP - BOTTOM);

function conditions() {
  const marked = (items, name, color) => items.map((item, index) => lines(item.lines, {
    name, showlegend: index === 0, mode: item.lines[0].length > 1 ? "lines" : "markers",
    line: { color, width: 4 }, marker: { color, size: 9 }, hoverinfo: "text", text: label(item.name),
  }));
  const zones = SCENE.zones.map((zone, index) => filled(zone.rings, "rgba(255, 255, 255, 0.55)", {
    name: "left out", showlegend: index === 0, line: { color: LEFT_OUT, width: 1, dash: "2px,2px" },
    hoveron: "fills", hoverinfo: "text", text: "left out of the peak",
  }));
  return [...zones, ...marked(SCENE.supports, "support", HELD), ...marked(SCENE.loads, "load", LOADED)];
}

function arrow(load, text = "") {
  const [x, y] = load.centre, size = Math.hypot(...load.force) / 42;
  const tail = size ? { ax: -load.force[0] / size, ay: load.force[1] / size } : { showarrow: false, yshift: 12 };
  return { x, y, text: label(text), font: { color: LOADED }, arrowcolor: LOADED, arrowwidth: 2, arrowhead: 2, ...tail };
}

function planeLayout(annotations) {
  const margin = 0.05 * EXTENT;
  const shared = { showgrid: false, constrain: "domain", ticks: "outside", tickcolor: GREY };
  return {
    xaxis: axis(inUnit("x"), { range: [LEFT - margin, RIGHT + margin], ...shared }),
    yaxis: axis(inUnit("y"), { range: [BOTTOM - margin, TOP + margin], scaleanchor: "x", ...shared }),
    annotations,
    uirevision: "kept",
  };
}

function problemPlot() {
  const traces = [
    filled(SCENE.space, FAINT, { name: "design space", showlegend: true, line: { color: INK, width: 1 } }),
    filled(SCENE.solid, GREY, { name: "stays solid", showlegend: true }),
    ...conditions(),
  ];
  const names = SCENE.supports.map(({ name, centre: [x, y] }) => (
    { x, y, text: label(name), showarrow: false, yshift: 13, font: { color: HELD }, bgcolor: "rgba(255, 255, 255, 0.7)" }
  ));
  return [traces, planeLayout([...names, ...SCENE.loads.map((load) => arrow(load, load.name))])];
}

async function stressTrace({ image, quantities: { peak_stress: peak } }) {
  const picture = Object.assign(new Image(), { src: image.source });
  await picture.decode();
  const { width, height } = picture, canvas = new OffscreenCanvas(width, height).getContext("2d");
  canvas.drawImage(picture, 0, 0);
  const pixels = canvas.getImageData(0, 0, width, height).data;
  const z = Array.from({ length: height }, (_, row) => Float32Array.from({ length: width }, (_, column) => {
    const level = pixels[4 * (row * width + column)];
    return level ? (peak * (level - 1)) / 254 : NaN;
  }));
  return {
    type: "heatmap", z, x0: image.origin[0], y0: image.origin[1], dx: image.step, dy: image.step, zmin: 0, zmax: peak,
    ...STRESS_SCALE, zsmooth: "fast",
    hoverongaps: false, hovertemplate: "about %{z:.3~g} at (%{x:.4~g}, %{y:.4~g})<extra></extra>",
  };
}

function peakMark(part) {
  const [x, y] = part.evidence.peak_at;
  return {
    trace: { x: [x], y: [y], mode: "markers", hoverinfo: "skip", showlegend: false, marker: { symbol: "circle-open", size: 14, color: "black", line: { width: 2 } } },
    note: {
      x, y, text: `peak ${figure(part.quantities.peak_stress)}`, standoff: 8, arrowhead: 0, arrowwidth: 1,
      ax: 2 * x > LEFT + RIGHT ? -55 : 55, ay: y > TOP - 0.15 * (TOP - BOTTOM) ? 35 : -35, bgcolor: "white", bordercolor: "black",
    },
  };
}

async function fieldPlot(part) {
  const material = part.image ? await stressTrace(part) : filled(part.outline, INK);
  const [left, bottom, right, top] = [LEFT - EXTENT, BOTTOM - EXTENT, RIGHT + EXTENT, TOP + EXTENT];
  const frame = [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]];
  const peak = part.evidence.peak_at ? [peakMark(part)] : [];
  const traces = [
    material,
    // These two trim the image to the part's exact outline.
    filled([frame, ...reversed(SCENE.space)], "white"),
    filled([...SCENE.space, ...reversed(part.outline)], FAINT),
    lines(part.outline, { line: { color: "#1b2430", width: 0.7 } }),
    ...conditions(),
    ...peak.map((mark) => mark.trace),
  ];
  const arrows = SCENE.loads.filter((load) => load.cases.includes(part.case)).map((load) => arrow(load));
  return [traces, planeLayout([...arrows, ...peak.map((mark) => mark.note)])];
}
