const app = document.getElementById("app"), two = n => `${n}`.padStart(2, 0);
const post = query => new Promise(done => {
  const request = new XMLHttpRequest();
  request.open("POST", "/gateway");
  request.setRequestHeader("X-Token", document.cookie.match(/token=(\w+)/)[1]);
  request.onload = () => done(JSON.parse(request.responseText));
  request.send(JSON.stringify({...query, before: Date.now()}));
});
const when = (s, at = new Date(s.at)) => `<span>${at.getFullYear()}-${two(at.getMonth() + 1)}-${
  two(at.getDate())} ${two(at.getHours())}:${two(at.getMinutes())}</span>`;
async function list(page) {
  const {rows, more} = await post({page});
  app.innerHTML = `<ul>${rows.map(s => `<li><a href="#/story/${s.id}">${s.title}</a>${when(s)}</li>`).join("")}</ul>
    <div class="pager"><a href="javascript:;" ${more ? `onclick="list(${page + 1})"` : ""}>下一页</a></div>`;
}
(onhashchange = async () => {
  const id = location.hash.match(/story.(\d+)/)?.[1];
  if (!id) return list(1);
  const s = await post({id: +id});
  app.innerHTML = `<h1>${s.title}</h1><div>发布时间：${when(s)}</div><div class="content">${s.html}</div>`;
})();
