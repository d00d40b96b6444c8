// What is chosen, and how the reader changes it.

let chosen, tableRows;

const allowableStress = () => (byId("allowable").valueAsNumber > 0 ? byId("allowable").valueAsNumber : null);

function choose(part = chosen) {
  const allowable = allowableStress(), index = PARTS.indexOf(part);
  if (part !== chosen) showField(part);
  chosen = part;
  showFigures(part, allowable);
  showEvidence(part);
  tableRows.forEach((row, place) => {
    row.classList.toggle("chosen", place === index);
    row.classList.toggle("fails", allowable !== null && !holds(PARTS[place], allowable));
  });
  // Only the table scrolls, and the page stays where it is.
  byId("all-parts").parentElement.scrollTop = tableRows[index].offsetTop - 200;
  byId("previous").disabled = index === 0;
  byId("next").disabled = index === PARTS.length - 1;
  return showFront(part, allowable);
}

const step = (by) => choose(PARTS[PARTS.indexOf(chosen) + by]);

// RUN.choices has what `mftd export --stress` gives from each stress upwards.
function answer() {
  const allowable = allowableStress(), choice = RUN.choices.findLast((each) => allowable !== null && each.from <= allowable);
  const named = (each) => PARTS.find((part) => part.id === each.id), notes = [];
  byId("answer").className = allowable === null ? "" : choice ? "holds" : "fails";
  if (allowable === null) {
    say("answer", byId("allowable").value ? "The allowable stress must be above 0." : "Type a stress to get the lightest part that meets it.");
  } else if (choice) {
    const part = named(choice), { volume_fraction: volume, peak_stress: stress, mass } = part.quantities;
    const weight = `volume fraction ${figure(volume)}${mass ? `, mass ${figure(mass)}` : ""}`;
    say("answer", `${part.id} is the lightest part that holds: ${weight}, peak stress ${figure(stress)}, safety factor ${safetyFactor(part, allowable)}.`);
    notes.push("The safety factor is the allowable stress over the peak with its error.", choice.note && `${choice.note}.`);
  } else {
    const strongest = named(RUN.choices[0]);
    say("answer", `No part is verified to hold ${allowable}. The strongest, ${strongest.id}, needs ${figure(strongest.holds)}.`);
  }
  const lightest = allowable && BOUND.volumes && ruledOutBelow(allowable);
  if (lightest === 1) notes.push("No part in this design space can hold it.");
  else if (lightest) notes.push(`No part below volume fraction ${figure(lightest)} can hold it.`);
  say("answer-note", notes.filter(Boolean).join(" "));
  return allowable === null ? undefined : named(choice ?? RUN.choices[0]);
}

async function showParts() {
  for (const [id, name] of [["across", RUN.objectives[0]], ["up", RUN.objectives[1] ?? QUANTITIES[1]]]) {
    byId(id).append(...QUANTITIES.map((each) => new Option(words(each), each)));
    byId(id).value = name;
    byId(id).addEventListener("change", () => choose());
  }
  say("bound-note", `Click a point, or use the arrow keys. The seeds are as the search measured them. ${BOUND.note}`);
  tableRows = showTable(choose);
  byId("previous").addEventListener("click", () => step(-1));
  byId("next").addEventListener("click", () => step(1));
  byId("allowable").addEventListener("input", () => choose(answer()));
  addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !event.altKey && !event.target.matches("input, select")) step(by);
  });
  byId("allowable").value = RUN.choices.length ? (RUN.settings.search.stress_limit ?? "") : "";
  const front = await choose(answer() ?? PARTS[Math.floor(PARTS.length / 2)]);
  front.on("plotly_click", ({ points: [point] }) => {
    // Otherwise the arrow keys would stay with the box last typed in.
    document.activeElement.blur();
    choose(PARTS[point.customdata]);
  });
}

say("status", RUN.status);
say("caution", RUN.caution);
byId("decision").hidden = !RUN.choices.length;
byId("parts").hidden = !PARTS.length;
byId("search").hidden = !RUN.history.length;
if (PARTS.length) showParts();
if (RUN.history.length) showHistory();
showStages();
showProblem();
showSettings();
