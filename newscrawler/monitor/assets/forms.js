// Back may bring a page out of the browser's memory, with the later search still typed into it.
"use strict";

addEventListener("pageshow", (event) => {
  if (event.persisted) for (const form of document.forms) form.reset();
});
