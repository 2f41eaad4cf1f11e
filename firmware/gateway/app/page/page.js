// Whatever the device sends reaches the page as text nodes, never as markup.

const POLL_MS = 1000;
const SLEEP_MS = 3000;
const SHOWN_EVENTS = 12;
const COMMANDS = ["start", "stop", "restart"];
const MISHAPS = ["fail", "stall", "hang"];
const BOX = { width: 150, height: 30, column: 215, row: 38 };

const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const badge = (state) => html("span", { "data-state": state }, state);
const cells = (...contents) => contents.map((content) => html("td", {}, content));

function announce(id, text) {
  byId(id).hidden = !text;
  byId(id).textContent = text;
}

async function call(path, options) {
  const response = await fetch(path, { ...options, signal: AbortSignal.timeout(4 * POLL_MS) });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

function button(label, path, body) {
  const element = html("button", { "data-path": path }, label);
  element.onclick = async () => {
    try {
      const headers = { Authorization: `Bearer ${byId("token").value.trim()}` };
      await call(path, { method: "POST", headers, body: body && JSON.stringify(body) });
      announce("refusal", "");
    } catch (error) {
      announce("refusal", `${label}: ${error.message}`);
    }
  };
  return element;
}

// Each node stands one column to the right of what it needs. Nodes with no edge share the last.
function drawGraph(nodes) {
  const named = new Map(nodes.map((node) => [node.name, node]));
  const depth = (node) => Math.max(-1, ...node.deps.map((name) => depth(named.get(name)))) + 1;
  const isLoner = (node) => !node.deps.length && !nodes.some((other) => other.deps.includes(node.name));
  const lastColumn = Math.max(...nodes.map(depth)) + 1;
  const heights = [];
  const places = new Map();
  for (const node of nodes) {
    const column = isLoner(node) ? lastColumn : depth(node);
    heights[column] = (heights[column] ?? 0) + 1;
    places.set(node.name, { x: column * BOX.column + 1, y: (heights[column] - 1) * BOX.row + 1 });
  }
  const shapes = nodes.flatMap(({ name, state, deps }) => {
    const { x, y } = places.get(name);
    const edges = deps.map((dependency) => {
      const from = places.get(dependency);
      const [x1, y1, y2] = [from.x + BOX.width, from.y + BOX.height / 2, y + BOX.height / 2];
      return svg("path", { d: `M${x1} ${y1}C${(x1 + x) / 2} ${y1} ${(x1 + x) / 2} ${y2} ${x} ${y2}` });
    });
    const box = svg("g", { "data-state": state, "data-node": name, transform: `translate(${x} ${y})` },
      svg("rect", { width: BOX.width, height: BOX.height, rx: 6 }),
      svg("text", { x: 10, y: 20, class: "name" }, name),
      svg("text", { x: BOX.width - 10, y: 20, "text-anchor": "end" }, state));
    return [...edges, box];
  });
  const width = lastColumn * BOX.column + BOX.width + 2;
  fill(byId("graph"), { width, viewBox: `0 0 ${width} ${Math.max(...heights) * BOX.row}` }, []);
  byId("graph").replaceChildren(...shapes);
}

// The buttons outlive a refresh, or one that fell between press and release would lose the click.
function drawNodes(nodes) {
  const table = byId("nodes");
  if (table.dataset.names !== nodes.map((node) => node.name).join()) {
    table.dataset.names = nodes.map((node) => node.name).join();
    table.replaceChildren(...nodes.map(({ name }) => {
      const path = (action) => `/api/nodes/${encodeURIComponent(name)}/${action}`;
      const buttons = [...COMMANDS, ...MISHAPS].map((action) => button(action, path(action)));
      return html("tr", { "data-node": name }, ...cells(name, "", "", "", ""), html("td", {}, ...buttons));
    }));
  }
  nodes.forEach((node, index) => {
    const [, state, reason, restarts, cpu, actions] = table.rows[index].cells;
    state.replaceChildren(badge(node.state));
    reason.textContent = node.reason ?? (node.last_fault ? `last fault: ${node.last_fault}` : "");
    restarts.textContent = node.restarts;
    cpu.textContent = `${(node.cpu_permille / 10).toFixed(1)}%`;
    for (const element of actions.children) {
      element.classList.toggle("mishap", MISHAPS.includes(element.textContent));
      element.disabled = !node.actions.includes(element.textContent);
    }
  });
}

function drawDevice(status) {
  const { running, busy, max } = status.pool;
  const use = (seat) => (seat < busy ? "busy" : seat < running ? "idle" : "");
  byId("seats").replaceChildren(...Array.from({ length: max }, (_, seat) => html("span", { class: use(seat) })));
  byId("load").textContent = `${busy} busy, ${running} running, at most ${max}`;
  byId("facts").textContent = [
    status.board,
    `version ${status.version} (${status.update})`,
    `up ${Math.floor(status.uptime_ms / 1000)} s`,
    status.millicelsius === null ? "no reading" : `${(status.millicelsius / 1000).toFixed(1)} °C`,
  ].join(" · ");
  announce("crash", status.crash ? `Before the last reset: ${status.crash}` : "");
  if (!byId("commands").children.length) {
    const enter = (name) => button(`profile ${name}`, `/api/profiles/${encodeURIComponent(name)}/enter`);
    const sleep = button(`sleep ${SLEEP_MS / 1000} s`, "/api/sleep", { duration_ms: SLEEP_MS });
    byId("commands").append(...status.profiles.map(enter), sleep);
  }
}

function drawEvents(events) {
  const rows = events.slice(-SHOWN_EVENTS).reverse().map(({ at_us, node, state, fault }) =>
    html("tr", {}, ...cells(`${(at_us / 1e6).toFixed(3)} s`, node, html("div", {}, badge(state), " ", fault ?? ""))));
  byId("events").replaceChildren(...rows);
}

function showLink(state, text) {
  fill(byId("link"), { "data-state": state }, []).textContent = text;
}

// A link may carry the token after its `#`, which a browser does not send. It leaves the address bar.
function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) sessionStorage.token = token;
  history.replaceState(null, "", location.pathname);
  byId("token").value = sessionStorage.token ?? "";
}

takeTokenFromLink();
onhashchange = takeTokenFromLink;
byId("token").oninput = () => (sessionStorage.token = byId("token").value);

for (;;) {
  try {
    const status = await call("/api/status");
    drawGraph(status.nodes);
    drawNodes(status.nodes);
    drawDevice(status);
    drawEvents((await call("/api/events")).events);
    showLink("running", "online");
  } catch (error) {
    showLink("failed", `offline: ${error.message}`);
  }
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
