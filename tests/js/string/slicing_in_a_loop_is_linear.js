// Short slices are copied, so as not to keep their text. At this size, copying all of these would take many minutes.
// Skip-if: stress
const text = 'abcd'.repeat(1e6);
let rest = text, count = 0;
for (; rest !== ''; rest = rest.slice(1)) count++;
for (let i = text.length * 0.75; i < text.length; i++) count += text.slice(i).startsWith('a');
for (let i = 0; i < 1e6; i++) count += text.slice(i, i + 900000).endsWith('d');
print(count); // expect: 4500000
