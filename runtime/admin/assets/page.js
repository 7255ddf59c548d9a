// Everything from the program goes into the page as textContent, so it stays text.
const whole = new Intl.NumberFormat("en");
const brief = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3});
// A program that takes this many milliseconds to answer counts as silent.
const patience = 5000;
// The last report, and whether the program has failed to answer since.
let latest;
let isSilent = false;

// setText leaves a text that is the same alone, since a new one would end a selection that is being made.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// pauseIfSelected marks a part of the page that has selected text, and reports whether it has.
function pauseIfSelected(part) {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && selection.getRangeAt(0).intersectsNode(part);
  part.classList.toggle("paused", isSelected);
  return isSelected;
}

function say(id, text) {
  const part = document.getElementById(id);
  if (!pauseIfSelected(part)) setText(part, text);
}

function fill(id, rows) {
  const table = document.getElementById(id);
  if (pauseIfSelected(table)) return;
  const body = table.tBodies[0];
  while (body.rows.length > rows.length) body.deleteRow(-1);
  for (const [i, row] of rows.entries()) {
    const line = body.rows[i] ?? body.insertRow();
    for (const [j, cell] of row.entries()) {
      setText(line.cells[j] ?? line.insertCell(), typeof cell === "number" ? whole.format(cell) : cell);
    }
  }
}

function stateOf(component) {
  if (isSilent) return "unknown";
  if (component.stalled) return "stalled";
  if (component.error) return "failing";
  if (component.blocking || component.reading && component.blocked) return "held up";
  return component.warnings ? "warning" : "";
}

function outcomeOf(rule) {
  if (rule.discards) return "discard";
  return rule.source_type ? `tag as ${rule.source_type}` : "keep as it is";
}

// bytesByType sums what all sources have read and all sinks have delivered. The largest input comes first.
function bytesByType(components) {
  const byType = Map.groupBy(components.flatMap(c => c.source_types ?? []), cost => cost.source_type);
  const sum = (costs, key) => costs.reduce((total, cost) => total + cost[key], 0);
  const rows = [...byType].map(([name, costs]) => [name || "(none)", sum(costs, "received_bytes"), sum(costs, "sent_bytes")]);
  return rows.sort(([nameA, readA], [nameB, readB]) => readB - readA || nameA.localeCompare(nameB));
}

function wayToLetters(report) {
  if (!report.dead_letter_total) return "";
  const places = report.dead_letter_places.join(" and ");
  return `${whole.format(report.dead_letter_total)} since the start, in ${places}\n` +
    `To watch new ones: pipec tap dead_letters --admin ${location.host}\n` +
    `To send those in the state folder again: pipec replay --admin ${location.host}`;
}

// show gives rates only if there is an earlier report of the same run.
function show(report, earlier) {
  const isSameRun = earlier?.started === report.started;
  const before = new Map(isSameRun ? earlier.components.map(component => [component.name, component]) : []);
  const rate = (component, key) => {
    if (!before.has(component.name)) return "?";
    const seconds = (new Date(report.time) - new Date(earlier.time)) / 1000;
    return Math.max(0, Math.round((component[key] - before.get(component.name)[key]) / seconds));
  };
  const byName = new Map(report.components.map(component => [component.name, component]));
  const components = report.order.map(name => byName.get(name));

  for (const node of document.querySelectorAll(".node")) {
    const component = byName.get(node.dataset.name);
    if (!component) continue;
    node.classList.toggle("stalled", component.stalled || Boolean(component.error));
    node.classList.toggle("warned", Boolean(component.warnings));
    const sent = rate(component, "sent");
    setText(node.lastElementChild, stateOf(component) || `${sent === "?" ? sent : brief.format(sent)} events/s`);
  }
  for (const edge of document.querySelectorAll(".edge")) {
    const target = byName.get(edge.dataset.to);
    edge.classList.toggle("blocked", Boolean(target?.stalled || target?.blocking));
  }
  const troubles = components.filter(c => c.stalled || c.error || c.reading && c.blocked)
    .map(c => `${c.name} is ${stateOf(c)}${c.error ? ": " + c.error : ""}`);
  const warnings = components.flatMap(c => (c.warnings ?? []).map(warning => `${c.name}: ${warning}`));
  const losses = components.flatMap(c =>
    Object.entries(c.lost ?? {}).map(([things, count]) => `${c.name} has lost ${things}: ${whole.format(count)}`));
  if (!isSilent) say("trouble", [...troubles, ...warnings, ...losses].join("\n"));
  fill("components", components.map(c =>
    [c.name, rate(c, "received"), rate(c, "sent"), c.received, c.created,
      c.sent, c.filtered, c.summarized, c.dropped, c.dead_letters, stateOf(c)]));
  fill("rules", components.flatMap(c => (c.rules ?? []).map(rule =>
    [c.name, rule.rule, rule.condition ?? "otherwise", outcomeOf(rule), rule.matches, rule.files ?? 0])));
  fill("types", bytesByType(components));
  say("letters", wayToLetters(report));
  fill("reasons", report.dead_letters.map(r => [r.component, r.reason, r.count, new Date(r.last).toLocaleTimeString()]));
}

// isRedeployed reports whether the graph on this page is of another program, or of another of its deployments.
function isRedeployed(report) {
  const names = ({components}) => components.map(component => component.name).sort().join();
  return report.version !== document.documentElement.dataset.version || names(report) !== names(latest ?? report);
}

function showAnswer(report) {
  const earlier = isSilent ? undefined : latest;
  latest = report;
  isSilent = false;
  setText(document.querySelector("#state"), `${report.state} · ${report.version}`);
  document.querySelector("#silence").textContent = "";
  show(report, earlier);
}

function showSilence() {
  if (isSilent) return;
  isSilent = true;
  const since = new Date(latest?.time ?? Date.now()).toLocaleString();
  document.querySelector("#state").textContent = "no answer";
  document.querySelector("#silence").textContent = `The program has not answered since ${since}. What follows is from then.`;
  if (latest) show(latest);
}

// fetchReport gives nothing if the program is silent.
async function fetchReport() {
  try {
    const response = await fetch("status.json", {signal: AbortSignal.timeout(patience)});
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}

async function refresh() {
  const report = await fetchReport();
  setTimeout(refresh, 1000);
  if (!report) showSilence();
  else if (isRedeployed(report)) location.reload();
  else showAnswer(report);
  document.body.classList.toggle("silent", isSilent);
}

// The graph shrinks only as far as its text stays legible. Beyond that, it scrolls.
const graph = document.querySelector("figure svg");
graph.style.minWidth = `${0.85 * graph.getAttribute("width")}px`;

refresh();
