// Routes in the fragment, cards that tell their parent of a click, and a pager with only an icon.
import {createApp} from "vue";
import {createRouter, createWebHashHistory} from "vue-router";
import {get} from "./api.js";

const Card = {
  props: ["row"],
  emits: ["open"],
  template: `<div class="card" @click="$emit('open')"><div class="title">{{ row.title }}</div>
    <span>{{ row.at.slice(0, 10) }}</span></div>`,
};
const List = {
  components: {Card},
  data: () => ({rows: [], page: 0, more: false}),
  created() { this.turn(); },
  methods: {
    async turn() { Object.assign(this, await get(`list?page=${++this.page}`)); },
  },
  template: `<div><Card v-for="row in rows" :key="row.id" :row="row" @open="$router.push('/story/' + row.id)"/></div>
    <div class="pagination"><button class="btn-next" :disabled="!more" @click="turn"><i></i></button></div>`,
};
const routes = [
  {path: "/", redirect: "/news"},
  {path: "/news", component: List},
  {path: "/story/:id", component: () => import("./vue-story.js")},
];
createApp({template: "<router-view/>"})
  .use(createRouter({history: createWebHashHistory(), routes})).mount("#app");
