// node-postgres on a tracked table. It connects as the PG* variables say.
const assert = require('node:assert/strict');
const { after, before, test } = require('node:test');
const { Client } = require('pg');
const Cursor = require('pg-cursor');

const db = new Client();
const versions = async (id) =>
  (await db.query('SELECT v FROM js FOR SYSTEM_TIME ALL WHERE id = $1 ORDER BY dbt_valid_from', [id]))
    .rows.map((row) => row.v);

before(async () => {
  await db.connect();
  await db.query('CREATE TABLE js (id int PRIMARY KEY, v text); ALTER TABLE js ADD SYSTEM VERSIONING');
});
after(() => db.end());

test('a named statement keeps its tag and its columns', async () => {
  const text = 'INSERT INTO js VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET v = $1 RETURNING v';
  for (const v of ['a', 'b', 'c']) {
    const { command, rowCount, rows } = await db.query({ name: 'put', text, values: [v] });
    assert.deepEqual([command, rowCount, rows], ['INSERT', 1, [{ v }]]);
  }
  assert.deepEqual(await versions(1), ['a', 'b', 'c']);
});

test('a transaction leaves its net effect', async () => {
  await db.query('BEGIN');
  await db.query('INSERT INTO js VALUES ($1, $2)', [2, 'draft']);
  await db.query('UPDATE js SET v = $2 WHERE id = $1', [2, 'final']);
  await db.query('COMMIT');
  assert.deepEqual(await versions(2), ['final']);
});

test('an error has its position in the text that was sent', async () => {
  await assert.rejects(db.query('UPDATE js SET id = $1 WHERE nope', [9]), { code: '42703', position: '29' });
});

test('a write that is read in part through a cursor is recorded whole', async () => {
  const cursor = db.query(new Cursor("INSERT INTO js SELECT g, 'bulk' FROM generate_series(10, 99) g RETURNING id"));
  assert.deepEqual(await cursor.read(2), [{ id: 10 }, { id: 11 }]);
  await cursor.close();
  assert.deepEqual(await versions(99), ['bulk']);
});
