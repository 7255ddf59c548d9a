// Everything from the program goes into the page as textContent, so it stays text.
const whole = new Intl.NumberFormat("en");
const brief = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3});
// A program that takes this many milliseconds to answer counts as silent.
const patience = 5000;
// The last report, and whether the program has failed to answer since.
let latest;
let isSilent = false;
// The component to which the graph was last scrolled.
let focused;

// visible spells out the characters that would be invisible, or would reorder the text around them.
function visible(text) {
  const spell = character => "\\u" + character.charCodeAt(0).toString(16).padStart(4, "0");
  return text.replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, spell);
}

// setText does not touch an element whose text is unchanged, since that would end a selection that is being made.
function setText(element, text) {
  const shown = visible(text);
  if (element.textContent !== shown) element.textContent = shown;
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

// rateBetween gives a function for how fast a component's count rises. That gives "?" without an earlier report of the same run.
function rateBetween(earlier, report) {
  const isSameRun = earlier?.started === report.started;
  const before = new Map(isSameRun ? earlier.components.map(component => [component.name, component]) : []);
  return (component, key) => {
    if (!before.has(component.name)) return "?";
    const seconds = (new Date(report.time) - new Date(earlier.time)) / 1000;
    return Math.max(0, Math.round((component[key] - before.get(component.name)[key]) / seconds));
  };
}

function stateOf(component) {
  return isSilent ? "unknown" : component.state;
}

function showGraph(components, rate) {
  const byName = new Map(components.map(component => [component.name, component]));
  for (const node of document.querySelectorAll(".node")) {
    const component = byName.get(node.dataset.name);
    if (!component) continue;
    node.classList.toggle("stalled", ["stalled", "failing"].includes(component.state));
    node.classList.toggle("warned", ["warning", "blocked"].includes(component.state));
    const sent = rate(component, "sent");
    const showsRate = ["ok", "dead letters"].includes(stateOf(component));
    setText(node.lastElementChild, showsRate ? `${sent === "?" ? sent : brief.format(sent)} events/s` : stateOf(component));
  }
  for (const edge of document.querySelectorAll(".edge")) {
    const target = byName.get(edge.dataset.to);
    edge.classList.toggle("blocked", Boolean(target?.stalled || target?.blocking));
  }
}

// scrollGraph centres a large graph on the first component that is drawn: the one in the worst trouble, or else the first
// source. It does so only when that becomes another component, so that the user can scroll elsewhere.
function scrollGraph(components) {
  const nodes = new Map([...document.querySelectorAll(".node")].map(node => [node.dataset.name, node]));
  const name = components.find(component => nodes.has(component.name))?.name;
  if (!name || name === focused) return;
  focused = name;
  const figure = document.querySelector("figure");
  const frame = figure.getBoundingClientRect();
  const box = nodes.get(name).getBoundingClientRect();
  figure.scrollBy((box.left + box.right - frame.left - frame.right) / 2, (box.top + box.bottom - frame.top - frame.bottom) / 2);
}

function problemLines(component) {
  const subject = ["stalled", "failing"].includes(component.state) ? `${component.label} is ${component.state}` : component.label;
  return (component.problems ?? []).map(problem => `${subject}: ${problem}`);
}

function countOf(reason) {
  return reason.at_least ? `≥ ${whole.format(reason.count)}` : reason.count;
}

function show(report, earlier) {
  const {health, letters = [], source_types: types = [], rules = []} = report.view;
  const figures = new Map(report.components.map(component => [component.name, component]));
  const components = health.map(each => ({...figures.get(each.name), ...each}));
  const rate = rateBetween(earlier, report);

  showGraph(components, rate);
  scrollGraph(components);
  say("trouble", components.flatMap(problemLines).join("\n"));
  fill("components", components.map(c =>
    [stateOf(c), c.label, rate(c, "received"), rate(c, "sent"), c.received, c.created,
      c.sent, c.filtered, c.summarized, c.dropped, c.dead_letters]));
  say("letters", letters.join("\n"));
  fill("reasons", report.dead_letters.map(r => [countOf(r), r.reason, r.component, new Date(r.last).toLocaleTimeString()]));
  fill("types", types.map(type => [type.source_type, type.received_bytes, type.sent_bytes]));
  fill("rules", rules.map(rule => [rule.source, rule.rule, rule.if, rule.then, rule.records, rule.files]));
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
  if (!isSilent) {
    const since = new Date(latest?.time ?? Date.now()).toLocaleString();
    document.querySelector("#state").textContent = "no answer";
    document.querySelector("#silence").textContent = `The program has not answered since ${since}. What follows is from then.`;
  }
  isSilent = true;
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

// A silent program brings no new report, so a part that was paused must catch up as soon as its selection ends.
document.addEventListener("selectionchange", () => {
  if (isSilent && latest) show(latest);
});

refresh();
