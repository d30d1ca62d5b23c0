// Keeps notes through the operator's functions, and streams them back one to a line.
interface Env {
  addNote(text: string): Promise<number>;
  listNotes(): Promise<string[]>;
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    if (request.method === 'POST') return Response.json({ count: await env.addNote(await request.text()) }, { status: 201 });
    const lines = (await env.listNotes()).map((note) => `${note}\n`);
    return new Response(ReadableStream.from(lines).pipeThrough(new TextEncoderStream()));
  },
};
