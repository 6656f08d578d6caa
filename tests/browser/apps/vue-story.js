import {get} from "./api.js";

export default {
  data: () => ({story: null}),
  async created() {
    this.story = await get(`story/${this.$route.params.id}`);
    document.title = this.story.title;
  },
  template: `<p v-show="!story">Loading, please wait a moment.</p><article v-if="story">
    <h1>{{ story.title }}</h1><time :datetime="story.at">{{ story.at.slice(0, 10) }}</time>
    <div v-html="story.html"></div></article>`,
};
