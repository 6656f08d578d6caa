// Sites whose stories have no address. KIND names the way in which a row shows its story.
const app = document.getElementById("app"), get = path => fetch(`/api/${path}`).then(r => r.json());
const when = s => `<span>${s.at.slice(0, 16).replace("T", " ")}</span>`;
const told = s => `<h2>${s.title}</h2><time datetime="${s.at}"></time><div>${s.html}</div>`;
let rows = [], more;

const ways = {
  async dialog(id) {
    box.innerHTML = `<dialog class="modal"><button>Close</button>${told(await get(`story/${id}`))}</dialog>`;
    box.firstChild.showModal();
  },
  async pane(id) {
    if (box.dataset.id != id) box.innerHTML = `<aside>${told(await get(`story/${box.dataset.id = id}`))}</aside>`;
  },
  async instead(id) {
    app.innerHTML = `<a href="javascript:draw()">Back</a>${told(await get(`story/${id}`))}`;
  },
  teaser(id) {
    box.innerHTML = `<p>${"The first lines of it, and no more. ".repeat(4)}<a href="/story/${id}">Read more</a>`;
  },
};
function draw() {
  app.innerHTML = `<h1>Notices</h1><ul>${rows.map(s => `<li onclick="ways.KIND(${s.id})"><b>${s.title}</b>
    ${when(s)} <i>${Math.random()} views</i></li>`).join("")}</ul><div id="box"></div>
    ${more ? `<button onclick="load(${more})">Load more</button>` : ""}`;
  if ("KIND" == "pane") ways.pane(rows[0].id);
}
async function load(page) {
  const list = await get(`list?page=${page}`);
  rows.push(...list.rows);
  more = list.more && page + 1;
  draw();
}
const id = location.pathname.match(/story.(\d+)/)?.[1];
id ? ways.instead(id) : load(1);
