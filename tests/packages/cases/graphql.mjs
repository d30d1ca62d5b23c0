import { buildClientSchema, buildSchema, getIntrospectionQuery, graphql, printSchema } from 'graphql';
import input from '../input.js';

const schema = buildSchema('type User { name: String!, age: Int } type Query { user(id: ID!): User }');
const rootValue = { user: async ({ id }) => ({ name: `user ${id}`, age: 'old' }) };
for (const source of ['{ ada: user(id: 1) { name age } }', '{ user { nam } }']) input.show(await graphql({ schema, source, rootValue }));
console.log(printSchema(buildClientSchema((await graphql({ schema, source: getIntrospectionQuery() })).data)));
