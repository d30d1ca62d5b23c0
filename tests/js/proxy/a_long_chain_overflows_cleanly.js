// Skip-if: stress
let proxy = {};
for (let i = 0; i < 50000; i++) proxy = new Proxy(proxy, {});
try { proxy.x; } catch (e) { print(e); } // expect: RangeError: Maximum call stack size exceeded
