import { z } from 'zod';
import input from '../input.js';

const Manifest = z.object({
  name: z.string().min(4),
  version: z.string().regex(/^\d+\.\d+\.\d+$/),
  keywords: z.array(z.string()).max(3).default([]),
  bin: z.union([z.string(), z.record(z.string(), z.string())]).optional(),
  size: z.coerce.bigint().optional(),
});
for (const name of ['ajv', 'semver', 'marked', 'zod']) {
  const result = Manifest.safeParse(JSON.parse(input.read(`${name}/package.json`)));
  input.show(result.success ? result.data : result.error.issues);
}
input.show(z.toJSONSchema(Manifest.omit({ size: true })));
