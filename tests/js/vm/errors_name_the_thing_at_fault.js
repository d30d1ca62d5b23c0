function report(action) {
  try {
    action();
  } catch (error) {
    print(error.message);
  }
}

const shop = { cart: { items: 5 } };
report(() => shop.cart.total()); // expect: shop.cart.total is not a function
report(() => new shop.cart.items()); // expect: shop.cart.items is not a constructor
report(() => [...shop.cart]); // expect: shop.cart is not iterable
report(() => shop.till.open); // expect: Cannot read properties of undefined (reading 'open')
report(() => (shop.till[0] = 1)); // expect: Cannot set properties of undefined (setting '0')
report(({ sum } = shop.till) => sum); // expect: Cannot destructure property 'sum' of 'undefined' as it is undefined.
report(() => {
  const { sum } = shop.till; // expect: Cannot destructure property 'sum' of 'shop.till' as it is undefined.
  return sum;
});
report(() => Function('const x = await f()')); // expect: await is only valid in async functions and the top level bodies of modules

const names = (stack) => stack.split('\n').map((line) => line.trim().replace(/ \(.*|^at \/.*/, '')).join('|');
class Till {
  constructor() {
    [1].forEach(function count() {
      print(names(new RangeError('short').stack)); // expect: RangeError: short|at count|at Array.forEach|at new Till|
    });
  }
}
new Till();

async function inner() {
  await null;
  throw new Error('late');
}
async function outer() {
  await inner();
}
outer().catch((error) => print(names(error.stack))); // expect: Error: late|at inner|at async outer
