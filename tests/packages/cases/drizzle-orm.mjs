import { and, desc, eq, gt } from 'drizzle-orm';
import { integer, pgTable, serial, text } from 'drizzle-orm/pg-core';
import { drizzle } from 'drizzle-orm/pg-proxy';

const users = pgTable('users', { id: serial('id').primaryKey(), name: text('name'), age: integer('age') });
const db = drizzle(async (query, parameters) => {
  console.log(query, parameters);
  return { rows: [[1, 'Ada', 36]] };
});
console.log(await db.select().from(users).where(and(eq(users.name, 'Ada'), gt(users.age, 3))).orderBy(desc(users.id)));
console.log(await db.insert(users).values({ name: 'Ada' }).returning());
