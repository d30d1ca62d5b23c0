'use strict';
const knex = require('knex')({ client: 'pg' });
const { show } = require('../input');

show(knex('users as u').join('posts', 'u.id', 'posts.author').whereIn('u.id', [1, 2]).groupBy('u.id').count().toSQL().toNative());
show(knex('users').insert({ name: "O'Neil", key: Buffer.of(1, 2) }).onConflict('name').merge().toString());
show(knex.schema.createTable('users', (table) => {
  table.increments();
  table.string('name').notNullable().unique();
}).toString());
