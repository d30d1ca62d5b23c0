const twice = Promise.resolve();
twice.then = (fulfil, reject) => { fulfil("first"); reject("second"); };
Promise.allSettled([1, Promise.reject(2), twice]).then((all) => print(all.map((one) => one.value ?? one.reason).join())); // expect: 1,2,first
