const limb = 2n ** 64n;
print(limb - 1n + 1n === limb, -limb & -(limb + 1n)); // expect: true -36893488147419103232
print(-(limb * limb + 1n) >> 64n); // expect: -18446744073709551617
print(BigInt.asIntN(65, limb), BigInt.asUintN(65, -1n)); // expect: -18446744073709551616 36893488147419103231
print(Number(limb * limb + 2n ** 75n) === 2 ** 128, Number(limb * limb + 2n ** 75n + 1n) > 2 ** 128); // expect: true true
try { 1n << (2n ** 20n); } catch (e) { print(e); } // expect: RangeError: Maximum BigInt size exceeded
