// Routes in the path, a "load more" button, and a story view that is loaded when it is needed.
import {createApp} from "vue";
import {createRouter, createWebHistory} from "vue-router";
import {get} from "./api.js";

const List = {
  data: () => ({rows: [], page: 0, more: false}),
  created() { this.load(); },
  methods: {
    async load() {
      const {rows, more} = await get(`list?page=${++this.page}`);
      this.rows.push(...rows);
      this.more = more;
    },
  },
  template: `<h1>News</h1><ul><li v-for="row in rows" :key="row.id">
    <h2><router-link :to="'/story/' + row.id">{{ row.title }}</router-link></h2>
    <time :datetime="row.at">{{ row.at.slice(0, 10) }}</time></li></ul>
    <button v-if="more" @click="load">Load more</button>`,
};
const routes = [
  {path: "/", component: List},
  {path: "/story/:id", component: () => import("./vue-story.js")},
];
createApp({template: `<nav><router-link to="/">Courier</router-link></nav><main><router-view/></main>`})
  .use(createRouter({history: createWebHistory(), routes})).mount("#app");
