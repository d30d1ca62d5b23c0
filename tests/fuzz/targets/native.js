// The input's bytes make the choices of the generator of hot programs. The program must give the same result in the
// interpreter and as native code.
'use strict';

({ compareTiers, readTest }) => {
  let below;
  const seededChoices = () => ({
    below,
    pick: (list) => list[below(list.length)],
    some: (most, make) => Array.from({ length: below(most + 1) }, make),
  });
  const module = {};
  Function('module', 'require', readTest('differential/generate_hot.js'))(module, () => ({ seededChoices }));

  return (text, bytes) => {
    let at = 0;
    // Past the end, the last alternative is the one that nests least.
    below = (count) => (bytes[at++] ?? count - 1) % count;
    compareTiers(`var print = (text) => text;${module.exports.generateHot()}`);
  };
};
