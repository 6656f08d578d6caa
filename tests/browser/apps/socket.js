document.cookie = "reader=7; path=/";
const socket = new WebSocket(location.origin.replace("http", "ws") + "/live", "news.v1"), asked = [];
const isOpen = new Promise(resolve => socket.onopen = resolve);
socket.onmessage = ({data}) => { const [number, reply] = JSON.parse(data); asked[number](reply); };
const get = path => isOpen.then(() => new Promise(
  resolve => socket.send(JSON.stringify([asked.push(resolve) - 1, path]))));
