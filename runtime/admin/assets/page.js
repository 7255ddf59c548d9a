// Everything from the program goes into the page as textContent, so it stays text.
const whole = new Intl.NumberFormat("en");
const brief = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3});
let previous;

function fill(id, rows) {
  const body = document.querySelector(`#${id} tbody`);
  body.replaceChildren();
  for (const row of rows) {
    const line = body.insertRow();
    for (const cell of row) line.insertCell().textContent = typeof cell === "number" ? whole.format(cell) : cell;
  }
}

function stateOf(component) {
  return component.stalled ? "stalled" : component.error ? "failing" : component.blocking || component.reading && component.blocked ? "held up" : "";
}

function show(report) {
  const seconds = previous && (new Date(report.time) - new Date(previous.time)) / 1000;
  const rate = (component, key) => {
    const before = previous?.components.find(other => other.name === component.name);
    return before ? Math.max(0, Math.round((component[key] - before[key]) / seconds)) : 0;
  };
  const components = report.components.toReversed();
  const byName = new Map(components.map(component => [component.name, component]));

  for (const node of document.querySelectorAll(".node")) {
    const component = byName.get(node.dataset.name);
    if (!component) continue;
    node.classList.toggle("stalled", component.stalled || Boolean(component.error));
    node.lastElementChild.textContent = stateOf(component) || `${brief.format(rate(component, "sent"))} events/s`;
  }
  for (const edge of document.querySelectorAll(".edge")) {
    const target = byName.get(edge.dataset.to);
    edge.classList.toggle("blocked", Boolean(target?.stalled || target?.blocking));
  }
  document.querySelector("#state").textContent = `${report.state} · ${report.version}`;
  const troubles = components.filter(c => c.stalled || c.error || c.reading && c.blocked)
    .map(c => `${c.name} is ${stateOf(c)}${c.error ? ": " + c.error : ""}`);
  const losses = components.flatMap(c =>
    Object.entries(c.lost ?? {}).map(([things, count]) => `${c.name} has lost ${things}: ${whole.format(count)}`));
  document.querySelector("#trouble").textContent = [...troubles, ...losses].join("\n");
  fill("components", components.map(c =>
    [c.name, rate(c, "received"), rate(c, "sent"), c.received, c.sent, c.filtered, c.dropped, c.dead_letters, stateOf(c)]));
  fill("rules", components.flatMap(c => (c.rules ?? []).map(rule => [c.name, rule.rule, rule.source_type || "–", rule.matches])));
  fill("reasons", report.dead_letters.map(r => [r.component, r.reason, r.count, new Date(r.last).toLocaleTimeString()]));
  previous = report;
}

async function refresh() {
  try {
    show(await (await fetch("status.json")).json());
  } catch {
    document.querySelector("#trouble").textContent = "The program does not answer.";
  }
  setTimeout(refresh, 1000);
}

refresh();
