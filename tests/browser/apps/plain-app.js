const app = document.getElementById("app"), get = path => fetch("/api/" + path).then(r => r.json());
const when = s => `<time datetime="${s.at}">${s.at.slice(0, 10)}</time>`;
const row = s => `<li><h2><a href="/story/${s.id}">${s.title}</a></h2>${when(s)}</li>`;
async function more(page) {
  const list = await get(`list?page=${page}`);
  app.querySelector("button")?.remove();
  app.querySelector("ul").innerHTML += list.rows.map(row).join("");
  if (list.more) app.insertAdjacentHTML("beforeend", `<button onclick="more(${page + 1})">Load more</button>`);
}
const id = location.pathname.match(/story.(\d+)/)?.[1];
if (id) get(`story/${id}`).then(s => {
  app.innerHTML = `<article><h1>${s.title}</h1>${when(s)}<div>${s.html}</div></article>`;
}); else if (!app.querySelector("ul")) { app.innerHTML = "<h1>News</h1><ul></ul>"; more(1); }
