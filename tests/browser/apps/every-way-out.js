const add = markup => document.body.insertAdjacentHTML("beforeend", markup);
const tried = attempt => { try { attempt()?.catch?.(() => {}); } catch {} };
for (const to of ["NEIGHBOUR", "/private", "/bounce"]) {
  const url = new URL(to + "/x", location).href;
  tried(() => fetch(url, {mode: "no-cors"}));
  tried(() => navigator.sendBeacon(url));
  tried(() => new EventSource(url));
  tried(() => new WebSocket(url.replace("http", "ws")));
  tried(() => import(url));
  const code = URL.createObjectURL(new Blob([
    `fetch("${url}", {mode: "no-cors"}); new WebSocket("${url.replace("http", "ws")}")`]));
  tried(() => new Worker(code));
  tried(() => new SharedWorker(code));
  tried(() => navigator.serviceWorker.register(url));
  add(`<iframe src="${url}"></iframe><link rel="prefetch" href="${url}"><link rel="preconnect" href="${url}">`);
  add(`<a id="away" target="_blank" href="${url}"></a>`);
  away.click(); away.remove();
}
add(`<img src="/media/a.png"><video autoplay src="/media/a.mp4"></video><iframe src="file:///"></iframe>
  <style>@font-face { font-family: f; src: url(/media/a.woff) } body { font-family: f }</style>`);
tried(() => {
  const call = new RTCPeerConnection({iceServers: [{urls: "stun:STUN"}]});
  call.createDataChannel("");
  return call.setLocalDescription();
});
alert("a dialog"); confirm("another");
fetch("/large").then(reply => reply.text()).then(() => fetch("/got-large"), () => fetch("/done"));
