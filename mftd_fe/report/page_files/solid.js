// The drawings of a solid problem and its parts, which can be turned.

const STEEL = "#9fb0c6";
const SIDES = SCENE.bounds[1].map((high, axis) => high - SCENE.bounds[0][axis]), DIAGONAL = Math.hypot(...SIDES);
const xyz = ([x, y, z]) => ({ x, y, z });
const LIGHTING = {
  // With Plotly's own limits, small triangles lose their normals.
  lighting: { ambient: 0.55, diffuse: 0.5, specular: 0.08, roughness: 0.6, fresnel: 0, facenormalsepsilon: 0, vertexnormalsepsilon: 0 },
  // In clip coordinates: far behind the eye, to its left and above it.
  lightposition: { x: 0.5, y: -1.5, z: 1.001 },
};

async function shaded(surface, style) {
  return surface && { type: "mesh3d", ...(await unpackSurface(surface))[0], ...LIGHTING, hoverinfo: "skip", ...style };
}

function rods(pairs, style) {
  const [x, y, z] = [0, 1, 2].map((axis) => pairs.flatMap(([start, end]) => [start[axis], end[axis], null]));
  return { type: "scatter3d", x, y, z, mode: "lines", hoverinfo: "skip", showlegend: false, ...style };
}

// One entry in the legend, which hides and shows them all.
async function group(name, traces) {
  return (await Promise.all(traces)).filter(Boolean).map((trace, index) => ({ ...trace, name, legendgroup: name, uid: `${name.replaceAll(" ", "")}${index}`, showlegend: index === 0 }));
}

async function conditions(draw, loads) {
  const groups = await Promise.all([
    group("design space", [rods(SCENE.edges, { line: { color: GREY, width: 2 } })]),
    group("left out", SCENE.zones.map((zone) => shaded(zone.surface, { color: "#b9bfc8", opacity: 0.35 }))),
    group("support", SCENE.supports.map((support) => draw(support, HELD))),
    group("load", [...SCENE.loads.map((load) => draw(load, LOADED)), ...loads.map((load) => shaded(load.arrows, { color: LOADED }))]),
  ]);
  // Plotly stretches the light with the data's box, so two unseen corners make that a cube.
  const cube = [SCENE.bounds[0], SCENE.bounds[0].map((low) => low + Math.max(...SIDES))];
  return [...groups.flat(), rods([cube], { mode: "none" })];
}

const covered = (patch, color) => shaded(patch.surface, { color });
const rimmed = (patch, color) => (patch.rim ? rods(patch.rim, { line: { color, width: 7 } }) : covered(patch, color));

function spaceLayout(id, annotations) {
  const margin = 0.02 * DIAGONAL, { clientWidth, clientHeight } = byId(id);
  const axes = [..."xyz"].map((name, index) => [`${name}axis`, {
    title: { text: label(inUnit(name)) }, range: [SCENE.bounds[0][index] - margin, SCENE.bounds[1][index] + margin],
    gridcolor: FAINT, zeroline: false, showspikes: false, nticks: 5, color: "#5b6675", tickfont: { size: 11 },
  }]);
  // Plotly fits the height of a scene, so a narrow one must be seen from farther off.
  const distance = (2.8 * Math.max(1, clientHeight / (clientWidth - 30))) / Math.hypot(...SCENE.eye);
  const scene = {
    ...Object.fromEntries(axes), annotations, aspectmode: "manual",
    aspectratio: xyz(SIDES.map((side) => (2 * (side + 2 * margin)) / DIAGONAL)),
    // What Plotly keeps of a view lacks the end of its glide.
    camera: byId(id)._fullLayout?.scene._scene?.getCamera()
      ?? { eye: xyz(SCENE.eye.map((each) => distance * each)), up: xyz(SCENE.up), center: xyz(SCENE.up.map((each) => -0.13 * each)) },
    // Plotly's turntable turns about z only.
    dragmode: SCENE.up[2] ? "turntable" : "orbit",
  };
  const legend = { orientation: "h", yref: "container", y: 0, yanchor: "bottom", itemdoubleclick: false, tracegroupgap: 0 };
  return { scene, legend, margin: { l: 0, r: 0, t: 0, b: 0 }, uirevision: "kept" };
}

async function problemPlot() {
  const traces = [
    await shaded(SCENE.space, { color: STEEL, opacity: 0.25, legendgroup: "design space" }),
    ...await group("stays solid", [shaded(SCENE.solid, { color: GREY })]),
    ...await conditions(covered, SCENE.loads),
  ];
  const names = (items, color) => items.filter((item) => item === items.find(({ name }) => name === item.name)).map(({ name, centre }) => (
    { ...xyz(centre), text: label(name), showarrow: false, yshift: 13, font: { color }, bgcolor: "rgba(255, 255, 255, 0.7)" }
  ));
  return [traces, spaceLayout("problem", [...names(SCENE.supports, HELD), ...names(SCENE.loads, LOADED)])];
}

async function fieldPlot(part) {
  const [surface, shares] = await unpackSurface(part.surface), peak = part.quantities.peak_stress;
  const colours = !shares ? { color: STEEL, hoverinfo: "skip" } : {
    intensity: shares.map((share) => share * peak), cmin: 0, cmax: peak, ...STRESS_SCALE, colorbar: { ...STRESS_SCALE.colorbar, len: 0.8 },
    hovertemplate: "about %{intensity:.3~g} at (%{x:.4~g}, %{y:.4~g}, %{z:.4~g})<extra></extra>",
  };
  const notes = !part.evidence.peak_at ? [] : [{
    ...xyz(part.evidence.peak_at), text: `peak ${figure(peak)}`, arrowhead: 6, arrowwidth: 1.3, arrowcolor: "black",
    ax: 55, ay: -45, bgcolor: "white", bordercolor: "black",
  }];
  const loads = SCENE.loads.filter((load) => load.cases.includes(part.case));
  return [[{ type: "mesh3d", ...surface, ...LIGHTING, ...colours }, ...await conditions(rimmed, loads)], spaceLayout("field", notes)];
}

say("field-note", "Drag to turn, scroll to zoom, and drag with the right button to move. The peak is marked even where it lies behind.");
