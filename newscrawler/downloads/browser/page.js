// Runs in every page before its own scripts, in one function with rows.js and overlays.js.

// Chromium is started with no way out for these. Without them, scripts take their other way.
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"])
  delete window[name];
// Set while a row is clicked: it takes the address that the click would go to.
let catchAddress = null;
window.open = url => {
  const note = to => to && to != "about:blank" && catchAddress?.(to);
  note(url);
  const place = {set href(to) { note(to); }, assign: note, replace: note};
  return {focus() {}, close() {}, get location() { return place; }, set location(to) { note(to); }};
};
if (window !== top) return;

// Nobody looks, and painting takes time. The layout stays as it is.
const unpainted = new CSSStyleSheet();
unpainted.replaceSync(":root { opacity: 0 !important }");
document.adoptedStyleSheets = [unpainted];

// ---- When the page is at rest

const {setTimeout: later, clearTimeout: cancel, fetch: send} = window;
const {stringify} = JSON, now = performance.now.bind(performance);
const sleep = time => new Promise(wake => later(wake, time));
const timers = new Set();
let waiting = 0, changedAt = 0, depth = 0;
const touch = () => { changedAt = now(); };
const awaited = promise => {
  const done = () => { waiting--; touch(); };
  waiting++;
  promise.then(done, done);
  return promise;
};
window.fetch = (...given) => awaited(send(...given));
for (const name of ["json", "text", "arrayBuffer", "blob"]) {
  const read = Response.prototype[name];
  Response.prototype[name] = function () { return awaited(read.call(this)); };
}
const sendRequest = XMLHttpRequest.prototype.send;
XMLHttpRequest.prototype.send = function (...given) {
  let end;
  const ended = new Promise(resolve => this.addEventListener("loadend", end = resolve));
  sendRequest.apply(this, given);
  if (this.readyState != 4) awaited(ended);
};
// A short timer may draw the rest. One that timers keep setting is a clock or a slide show.
window.setTimeout = (run, time, ...given) => {
  if (typeof run != "function" || time > 1000) return later(run, time, ...given);
  const level = depth + 1;
  const id = later(() => {
    if (timers.delete(id)) touch();
    depth = level;
    try { run.apply(window, given); } finally { depth = 0; }
  }, time);
  if (level < 3) timers.add(id);
  return id;
};
window.clearTimeout = id => { timers.delete(id); cancel(id); };
new MutationObserver(touch).observe(document, {childList: true, characterData: true, subtree: true});
new PerformanceObserver(touch).observe({type: "resource"});
addEventListener("load", touch);

async function settle(quiet, pause) {
  if (pause) await sleep(pause);
  for (const end = now() + quiet + 500; now() < end; ) {
    const left = changedAt + quiet - now();
    if (document.readyState == "complete" && !waiting && !timers.size && left <= 0) return true;
    await sleep(Math.max(left, 10));
  }
  return false;
}

// ---- What it shows

const SKIPPED = /^(script|style|noscript|template|svg|canvas)$/;
const isData = node => node.localName == "script" && /ld\+json/.test(node.type);
const isCharset = node => node.localName == "meta" &&
  (node.hasAttribute("charset") || /content-type|refresh/i.test(node.httpEquiv));
const childrenOf = node => {
  const slotted = node.assignedNodes?.();
  return slotted?.length ? slotted : (node.shadowRoot ?? node).childNodes;
};
const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
let hasShadows = false;
const attach = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  hasShadows = true;
  return attach.call(this, {...options, mode: "open"});
};
function* elements(root = document.body) {
  for (const node of root ? childrenOf(root) : [])
    if (node.nodeType == 1 && !SKIPPED.test(node.localName)) { yield node; yield* elements(node); }
}
function* texts(root) {
  for (const node of childrenOf(root))
    if (node.nodeType == 3) yield node;
    else if (node.nodeType == 1 && !SKIPPED.test(node.localName)) yield* texts(node);
}
const textOf = node => hasShadows ? [...texts(node)].map(it => it.data).join("") : node.textContent;

// With shadow trees in their places. What style sheets hide is marked, since they are not kept.
function snapshot({addresses, kinds, opened_from: list}) {
  const inert = document.implementation.createHTMLDocument("");
  const rows = kinds.length ? findRows({kinds, clicks_inert: true}) : [];
  const addressOf = (row, [first]) =>
    list && kinds.includes(kindOf(first.node)) ? list + encodeURIComponent(nameOf(row)) : addresses[row.key];
  const links = new Map(rows.flatMap(
    group => group.map(row => [row.headline, addressOf(row, group)])).filter(([, to]) => to));
  const story = opened && storyNodes();
  function copy(node, isShown) {
    if (story && !story.has(node) && node.data?.trim() !== "") return "";
    if (node.nodeType == 3) {
      const text = inert.createTextNode(node.data.toWellFormed());
      if (!links.has(node)) return text;
      const link = inert.createElement("a");
      link.setAttribute("href", links.get(node));
      link.append(text);
      return link;
    }
    if (node.nodeType != 1 || isCharset(node)) return "";
    if (SKIPPED.test(node.localName) && !isData(node)) return "";
    let twin = inert.importNode(node, false);
    if (links.size && node.localName == "a" && !leadsAway(node)) twin = inert.createElement("span");
    if (node.localName == "button" && [...texts(node)].some(it => links.has(it))) twin = inert.createElement("div");
    if (links.size) twin.removeAttribute("onclick");
    if (isShown && getComputedStyle(node).display == "none") {
      if (node != document.head) twin.setAttribute("hidden", "");
      isShown = false;
    }
    for (const child of childrenOf(node)) twin.append(copy(child, isShown));
    return twin;
  }
  const root = copy(document.documentElement, true);
  if (story) makeItsOwnPage(root);
  return [location.href, "<!doctype html>" + root.outerHTML.toWellFormed()];
}

// ---- Buttons, and scrolling

const listening = new WeakSet(), listen = EventTarget.prototype.addEventListener;
EventTarget.prototype.addEventListener = function (type, ...given) {
  if (type == "click" && this instanceof Element) listening.add(this);
  return listen.call(this ?? window, type, ...given);
};
const tidy = text => (text ?? "").replace(/\s+/g, " ").trim().toWellFormed();
const leadsAway = link => !/^\s*(#(?![!/].)[\w!/]*|javascript:.*|)\s*$/is.test(link.getAttribute("href") ?? "");
const isInLink = node => { const link = node.closest("a"); return link && leadsAway(link); };
const isAside = node => node.closest("header, footer, aside, [role=dialog]") && !node.closest("main");
const reacts = node => listening.has(node) || node.onclick ||
  node.matches("a, button, input[type=button], input[type=submit], [role=button], [role=link]");
const pointsAt = node => getComputedStyle(node).cursor == "pointer";

let offered = [];
// The labels and names of whatever can be pressed. Python knows the words.
function controls(withLinks) {
  offered = [...elements()].filter(node =>
    node.childElementCount < 5 && tidy(textOf(node)).length <= 40 && node.checkVisibility() &&
    (reacts(node) || (pointsAt(node) && !pointsAt(node.parentElement ?? node))) &&
    !node.closest("[disabled], [aria-disabled=true], .disabled, .is-disabled, [class*=-disabled]") &&
    (withLinks || !isInLink(node) || listening.has(node) || node.onclick)).slice(-2000);
  return offered.map(node => ({
    labels: [textOf(node), node.value, node.ariaLabel, node.title].map(it => tidy(`${it ?? ""}`)),
    names: [node, node.parentElement, node.firstElementChild, node.closest("li")?.parentElement].map(
      it => `${it?.getAttribute("class") ?? ""} ${it?.id ?? ""}`).join(" ").slice(0, 300).toWellFormed(),
    is_aside: Boolean(isAside(node)),
  }));
}

function click(node) {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    node.dispatchEvent(new MouseEvent(type, {bubbles: true, cancelable: true, composed: true, view: window}));
}

function press(index) {
  touch();
  click(offered[index]);
  return true;
}

const shown = () => new Set(document.body.innerText.split("\n").filter(line => width(line) >= 20));
const passed = new Set();

async function scroll() {
  const lines = shown();
  lines.forEach(line => passed.add(line));
  // Some lists keep only the rows in view, and those scrolled past would never be read.
  const hasSwappedRows = () => {
    const current = shown();
    return current.difference(passed).size > 1 && lines.difference(current).size > 1;
  };
  const boxes = [document.scrollingElement, ...[...elements()].filter(node =>
    node.scrollHeight > node.clientHeight + 20 && /auto|scroll/.test(getComputedStyle(node).overflowY))];
  const frame = () => Promise.race([new Promise(requestAnimationFrame), sleep(200)]);
  // A screen at a time, or what watches for the list's end would be jumped over.
  const steps = [-2, ...Array(30).fill(0.9), 1e4];
  for (const screens of steps) {
    const before = boxes.map(box => box.scrollTop);
    for (const box of boxes) box.scrollBy({top: screens * box.clientHeight, behavior: "instant"});
    const hasMoved = boxes.some((box, index) => box.scrollTop != before[index]);
    if (screens > 0 && !hasMoved) break;
    await frame();
    await frame();
    if (screens > 0 && (waiting || hasSwappedRows())) break;
  }
  // A list that is shorter than the window cannot move, but may be listening all the same.
  document.dispatchEvent(new Event("scroll", {bubbles: true}));
  touch();
  return true;
}

// ---- What tab.py calls

const began = () => performance.timeOrigin, address = () => location.href;
const {replaceState: setAddress} = History.prototype;
// To an address that no other page has. That is cheaper than loading a blank page in between.
function stepAside() {
  setAddress.call(history, null, "", `${location.origin}/?${began()}`);
  return true;
}
const functions = {
  began, address, stepAside, settle, snapshot, controls, press, scroll,
  hasNewRows, clickRows, rowNames, openRow, whatOpened, followLink,
};
Object.defineProperty(window, "__newscrawler", {
  value: async (name, given) => stringify(await functions[name](...given)),
});
