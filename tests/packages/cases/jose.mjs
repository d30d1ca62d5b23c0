import * as jose from 'jose';

const secret = new Uint8Array(32).fill(7);
const sign = (alg, key) => new jose.SignJWT({ sub: 'ada' }).setProtectedHeader({ alg }).setIssuedAt(1e9).sign(key);
const token = await sign('HS256', secret);
console.log(token, await jose.jwtVerify(token, new Uint8Array(32)).catch((error) => error.code));

for (const alg of ['RS256', 'PS384', 'ES256', 'ES512', 'Ed25519']) {
  const pair = await jose.generateKeyPair(alg, { extractable: true });
  const privateKey = await jose.importPKCS8(await jose.exportPKCS8(pair.privateKey), alg);
  const publicKey = await jose.importJWK(await jose.exportJWK(pair.publicKey), alg);
  console.log(alg, (await jose.jwtVerify(await sign(alg, privateKey), publicKey)).payload);
}

for (const [alg, enc] of [['RSA-OAEP-256', 'A256GCM'], ['ECDH-ES+A128KW', 'A128CBC-HS256'], ['A256KW', 'A192GCM']]) {
  const { publicKey = secret, privateKey = secret } = alg === 'A256KW' ? {} : await jose.generateKeyPair(alg);
  const sealed = await new jose.EncryptJWT({ sub: 'ada' }).setProtectedHeader({ alg, enc }).encrypt(publicKey);
  console.log(alg, (await jose.jwtDecrypt(sealed, privateKey)).payload);
}
