// Rows that are no links: which they are, and where a click on each would lead.

const width = text => text.length + (text.match(/[\u2e80-\ud7af]/g)?.length ?? 0);
const within = (row, selector) => [...elements(row)].filter(node => node.matches(selector));
const isLabel = node => /(^|[-_ ])(tag|badge|chip|pill|category|topic|kicker|author|dept|source|date)$/i.test(node.className);
function headlineOf(row) {
  const named = within(row, "h1, h2, h3, h4, h5, [class*=title i], [class*=headline i]")[0];
  const isWordy = text => width(text.data.replace(/[\d\p{P}\s年月日]/gu, "")) >= 12 &&
    !/^\s*\p{Script=Latin}+\s*$/u.test(text.data) && !isLabel(parentOf(text));
  return [named, row].filter(Boolean).flatMap(root => [...texts(root)]).find(isWordy);
}

const kindOf = node => [node, node.parentElement, node.firstElementChild].map(
  it => `${it?.localName}.${it?.classList[0]}`).join(" ");

// Groups of like siblings with a headline each, the largest first.
// A last page may have only one, which is told by the kind of those that led somewhere before.
function findRows({kinds, clicks_inert: evenIfInert}) {
  const isKnown = node => kinds.includes(kindOf(node));
  const groups = new Map();
  for (const node of elements()) {
    const parent = parentOf(node);
    // A paragraph is a row only if it says that it reacts.
    if (node.localName == "p" && !(reacts(node) || node.querySelector("a[onclick], a[href^=javascript]"))) continue;
    if (!groups.has(parent)) groups.set(parent, {});
    (groups.get(parent)[node.localName] ??= []).push(node);
  }
  const found = [];
  for (const nodes of [...groups.values()].flatMap(Object.values)) {
    const fewest = isKnown(nodes[0]) ? 1 : 2;
    if (nodes.length < fewest || isAside(nodes[0]) || nodes[0].closest("nav")) continue;
    const rows = nodes.flatMap(node => {
      const key = tidy(textOf(node)), headline = key.length < 1000 && headlineOf(node);
      if (!headline || isInLink(parentOf(headline)) || !node.checkVisibility()) return [];
      if (within(node, "a").some(a => leadsAway(a) && width(tidy(a.textContent)) > 20)) return [];
      let handler = parentOf(headline);
      while (handler != node && !reacts(handler)) handler = parentOf(handler);
      const inner = reacts(handler) ? null : within(node, "*").find(it => reacts(it) && !isInLink(it));
      const isLive = reacts(handler) || pointsAt(parentOf(headline)) || inner;
      return isLive || evenIfInert ? [{key, headline, node, target: inner ?? parentOf(headline)}] : [];
    });
    if (rows.length >= fewest && rows.length * 2 > nodes.length) found.push(rows);
  }
  // The columns of a layout are siblings too, but the rows lie within one of them.
  const taken = new Set();
  const rank = rows => rows.length + 1e6 * isKnown(rows[0].node);
  return found.sort((one, other) => rank(other) - rank(one)).filter(
    rows => !rows.some(row => taken.has(row.headline)) && rows.every(row => taken.add(row.headline)));
}

// Where each row leads that is not `known`, or null; their kinds; and whether the list is still there.
// A click may take it away, and then the page has to be loaded again.
async function clickRows(known, patience) {
  const addresses = {}, kinds = new Set(), groups = findRows(known).slice(0, 5);
  const skipped = new Set(Object.keys(known.addresses));
  const missed = [...skipped].filter(key => !known.addresses[key]);
  const start = now(), here = location.href, {click: follow} = HTMLAnchorElement.prototype;
  const {pushState, replaceState} = history, {submit} = HTMLFormElement.prototype;
  const waitingBefore = waiting;
  let caught;
  catchAddress = to => {
    const url = URL.parse(to, document.baseURI)?.href;
    if (url && url != here && url != here + "#") caught ??= url;
  };
  history.pushState = history.replaceState = (state, title, to) => to && catchAddress?.(to);
  navigation.onnavigate = event => { catchAddress(event.destination.url); event.preventDefault(); };
  // A link that a handler makes and clicks, for a new window.
  HTMLAnchorElement.prototype.click = function () { catchAddress(this.href); };
  HTMLFormElement.prototype.submit = function () {
    const url = new URL(this.getAttribute("action") ?? "", document.baseURI);
    url.search = new URLSearchParams(new FormData(this));
    if (!/post/i.test(this.getAttribute("method"))) catchAddress(url.href);
  };
  // A pop-up that shows a page of the site in a frame.
  const frames = () => [...document.querySelectorAll("iframe[src]")].map(frame => frame.src);
  const isOwn = url => url.startsWith(location.origin + "/");
  clicking: for (const rows of groups) {
    // By their headlines, since a row may count its readers or its age anew at each load.
    let misses = rows.filter(row => missed.some(key => key.includes(tidy(row.headline.data)))).length;
    let leads = rows.some(row => known.addresses[row.key]);
    const kind = kindOf(rows[0].node);
    for (const row of rows.filter(row => !skipped.has(row.key))) {
      if (!leads && misses >= 2) { addresses[row.key] = null; continue; }
      if (now() - start > 5000) break clicking;
      const isListed = row.target.isConnected, framed = new Set(frames());
      caught = undefined;
      click(row.target);
      // On at once where it can be, before a framework gets to take the other rows away.
      const end = now() + (isListed ? patience : 30);
      while (!caught && (now() < end || (waiting && now() < end + 5000))) {
        await sleep(1);
        frames().filter(url => isOwn(url) && !framed.has(url)).forEach(catchAddress);
      }
      if (!caught && !isListed) break clicking;
      addresses[row.key] = caught ?? null;
      if (caught) { leads = true; kinds.add(kind); } else misses++;
    }
  }
  await sleep(50);
  // What a click has asked for is refused only if the crawl hears of it before this returns.
  for (const end = now() + 2000; waiting > waitingBefore && now() < end; ) await sleep(10);
  Object.assign(history, {pushState, replaceState});
  HTMLAnchorElement.prototype.click = follow;
  HTMLFormElement.prototype.submit = submit;
  catchAddress = navigation.onnavigate = null;
  return [addresses, [...kinds], groups.flat().every(row => row.target.checkVisibility())];
}

function hasNewRows(known) {
  return findRows(known).slice(0, 5).flat().some(row => !(row.key in known.addresses));
}
