// Rows that show their story in the list's own page: in a pop-up, a pane, or the list's place.

// Not "3 hours ago", a count of readers or anything else that would change while the row stays.
const DAY = /\d{4}\D\d\d?\D\d\d?|\d\d?[./]\d\d?[./]\d{4}|(\d\d?\.? \p{L}{3,9}\.?|\p{L}{3,9}\.? \d\d?,) \d{4}|\b\d\d-\d\d\b/u;
const OVERLAY = /modal|dialog|pop|overlay|layer|drawer|lightbox|offcanvas|flyout|side|collapse/i;

// Boards use the same headline again, so the day is a part of it.
function nameOf({node, headline}) {
  const days = [...texts(node)].map(text => text != headline && tidy(text.data).match(DAY)?.[0]);
  return tidy(`${tidy(headline.data).slice(0, 150)} ${days.find(Boolean) ?? ""}`);
}

// For each group of rows, its kind and their names.
function rowNames(known) {
  return findRows(known).slice(0, 5).map(rows => [kindOf(rows[0].node), rows.map(nameOf)]);
}

function* nodesInView() {
  for (const element of [document.body, ...elements()])
    if (element.checkVisibility({visibilityProperty: true}) || getComputedStyle(element).display == "contents") {
      yield [element, element.src ?? element.href ?? element.data];
      for (const node of childrenOf(element)) if (node.nodeType == 3) yield [node, node.data];
    }
}

// The row that was clicked last, and what the page showed before.
let opened = null;

function openRow(known, name) {
  const rows = findRows(known).find(group => group.some(row => nameOf(row) == name));
  if (!rows) return false;
  const row = rows.find(row => nameOf(row) == name), keys = new Set(rows.map(it => it.key));
  opened = {known, keys, headline: tidy(row.headline.data), before: new Map(nodesInView())};
  touch();
  click(row.target);
  return true;
}

// What the click has brought, with all that holds it. The list may have been drawn anew too.
function storyNodes() {
  const {known, keys, before} = opened, story = new Set([document.documentElement, document.body]);
  const rows = findRows(known).flat().filter(row => keys.has(row.key));
  const listed = new Set(rows.flatMap(({node}) => [node, ...elements(node), ...texts(node)]));
  for (let [node, content] of nodesInView())
    if (!listed.has(node) && !(before.has(node) && before.get(node) === content))
      for (; node && !story.has(node); node = parentOf(node)) story.add(node);
  return story;
}

const openedLinks = story => [...story].filter(node => node.localName == "a" && leadsAway(node));

// How much it has to say, where a picture or a frame counts as a paragraph; and its links' labels.
function whatOpened() {
  if (!opened) return [1e6, []]; // the click has led to another page
  const story = storyNodes(), isShown = node => /^(img|iframe|embed|object)$/.test(node.localName);
  const size = node => node.nodeType == 3 ? width(tidy(node.data)) : 200 * isShown(node);
  const labels = openedLinks(story).map(link => tidy(textOf(link)).slice(0, 200).toWellFormed());
  return [[...story].reduce((sum, node) => sum + size(node), 0), labels];
}

function followLink(index) {
  const link = openedLinks(storyNodes())[index];
  link?.removeAttribute("target");
  touch();
  link?.click();
  return true;
}

// The list's title is not the story's, and what is named like a pop-up would be left out as one.
function makeItsOwnPage(root) {
  const made = (tag, ...inside) => {
    const element = root.ownerDocument.createElement(tag);
    element.append(...inside);
    return element;
  };
  for (const box of root.querySelectorAll("dialog, aside")) box.replaceWith(made("div", ...box.childNodes));
  for (const element of root.querySelectorAll("*"))
    for (const {name, value} of [...element.attributes])
      if (/^(style$|aria-|popover$)/.test(name) || (/^(class|id|role)$/.test(name) && OVERLAY.test(value)))
        element.removeAttribute(name);
  const base = made("base");
  base.href = document.baseURI.split("#")[0];
  if (!tidy(root.textContent).includes(opened.headline.replace(/[.…]+$/, "")))
    root.querySelector("body")?.prepend(made("h1", opened.headline));
  root.prepend(made("head", base, made("title", opened.headline)));
}
