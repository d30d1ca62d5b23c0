import { text } from 'node:stream/consumers';
import { computed, createSSRApp, ref } from 'vue';
import { renderToString, renderToWebStream } from 'vue/server-renderer';

const app = () => createSSRApp({
  async setup() {
    const items = ref(await ['<a>', 'b']);
    return { items, count: computed(() => items.value.length) };
  },
  template: '<ul :data-count="count"><li v-for="(item, i) in items" :class="{ first: !i }">{{ item }}</li></ul>',
});
console.log(await renderToString(app()));
console.log(await text(renderToWebStream(app())));
