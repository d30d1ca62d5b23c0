export default {
  /** @param {Request} request @param {{GREETING?: string}} env @param {{waitUntil(work: unknown): void}} ctx */
  fetch(request, env, ctx) {
    const name = new URL(request.url).searchParams.get('name') ?? 'world';
    ctx.waitUntil(new Promise((done) => setTimeout(done, 10)).then(() => console.log(`greeted ${name}`)));
    return new Response(`${env.GREETING ?? 'Hello'}, ${name}!\n`);
  },
};
