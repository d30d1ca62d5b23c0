const fail = () => { throw "failed"; };
try { Array.from({ [Symbol.iterator]: fail }); } catch (e) { print(e); } // expect: failed
try { [].concat({ [Symbol.isConcatSpreadable]: true, length: 1, get 0() { fail(); } }); } catch (e) { print(e); } // expect: failed
