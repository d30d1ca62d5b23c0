import { DummyDriver, Kysely, PostgresAdapter, PostgresQueryCompiler, sql } from 'kysely';

const dialect = { createAdapter: () => new PostgresAdapter(), createDriver: () => new DummyDriver(), createQueryCompiler: () => new PostgresQueryCompiler() };
const db = new Kysely({ dialect, log: ({ query }) => console.log(query.sql, query.parameters) });
await db.transaction().execute(async (transaction) => {
  await transaction.insertInto('person').values({ name: 'Ada', age: sql`${30} + 6` }).returningAll().execute();
  console.log(await transaction.selectFrom('person').select('name').where((is) => is.or([is('age', '>', 3), is('name', 'like', 'A%')])).execute());
});
