import { applyPatches, enableMapSet, enablePatches, produceWithPatches } from 'immer';
import input from '../input.js';

enableMapSet();
enablePatches();
const before = { manifest: JSON.parse(input.read('immer/package.json')), seen: new Map([['a', new Set([1])]]) };
const [after, patches, inverse] = produceWithPatches(before, (draft) => {
  draft.manifest.keywords.splice(1, 2, 'changed');
  delete draft.manifest.scripts;
  draft.seen.get('a').add(2);
});
console.log(patches, after.seen, Object.isFrozen(after.manifest), after.manifest.exports === before.manifest.exports);
input.show(applyPatches(after, inverse));
