import { createContext, h } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import { render, renderToStringAsync } from 'preact-render-to-string';

const Theme = createContext('light');
const Item = ({ n }) => h('li', { class: useContext(Theme), style: { order: n } }, useMemo(() => `<${n * n}>`, [n]));
const list = h(Theme.Provider, { value: 'dark' }, h('ul', null, [1, 2].map((n) => h(Item, { n }))));
console.log(render(list), await renderToStringAsync(list));
