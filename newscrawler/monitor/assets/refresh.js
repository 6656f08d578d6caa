// Keeps #live up to date. It changes only the nodes that differ, so focus, scroll,
// typed text and open tables stay as they are.
"use strict";

const live = document.getElementById("live");
const pause = document.getElementById("pause");
const stale = document.getElementById("stale");

function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  copyAttributes(old, fresh);
  // Each fresh child takes over the next old one of its kind. None is moved: that would blur it.
  const spare = [...old.childNodes];
  for (const child of [...fresh.childNodes]) {
    const place = spare.findIndex((node) => node.nodeName === child.nodeName && node.id === child.id);
    if (place < 0 || (place > 0 && child.nodeType !== Node.ELEMENT_NODE)) {
      old.insertBefore(child, spare[0] ?? null);
    } else {
      for (const passed of spare.splice(0, place)) passed.remove();
      morph(spare.shift(), child);
    }
  }
  for (const left of spare) left.remove();
}

function keepingFocus(change) {
  const focused = document.activeElement;
  const address = focused.getAttribute("href");
  const { top } = focused.getBoundingClientRect();
  change();
  // The browser holds the top of the window still, but rows may appear between that and the field.
  if (scrollY && live.contains(focused) && top >= 0 && top < innerHeight) {
    scrollBy(0, focused.getBoundingClientRect().top - top);
  }
  // A row that has changed places is made anew, so its link has to be given the focus again.
  if (address && document.activeElement.getAttribute("href") !== address) {
    live.querySelector(`a[href="${CSS.escape(address)}"]`)?.focus({ preventScroll: true });
  }
}

async function refresh() {
  if (document.hidden || pause.getAttribute("aria-pressed") === "true") return;
  try {
    // Not location.href: fetch refuses an address that has a login in it.
    const address = location.origin + location.pathname + location.search;
    const response = await fetch(address, { signal: AbortSignal.timeout(60000) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById("live");
    // A list has taken the place of a message that there was nothing to show.
    if (response.ok && !fresh) return location.reload();
    stale.hidden = Boolean(fresh);
    if (!fresh) return;
    document.title = page.title;
    keepingFocus(() => morph(live, fresh));
  } catch {
    stale.hidden = false;
  }
}

async function keepRefreshing() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, live.dataset.seconds * 1000));
    await refresh();
  }
}

pause.hidden = false;
pause.addEventListener("click", () => {
  pause.setAttribute("aria-pressed", pause.getAttribute("aria-pressed") !== "true");
  refresh();
});
document.addEventListener("visibilitychange", refresh);
keepRefreshing();
