const assert = require("node:assert/strict");
const { pipeline } = require("node:stream/promises");
const postgres = require("postgres");
const { batch, copied, day, live, onDay2, sample, schema } = require("./story");

async function main() {
  // On connecting it reads pg_type, without which it could neither send nor parse an array.
  const sql = postgres({ max: 2 });
  await sql.unsafe(schema);
  await sql`INSERT INTO payments ${sql(batch)}`;
  await pipeline(copied, await sql`COPY payments FROM STDIN CSV`.writable());

  await sql.begin(async (sql) => {
    await assert.rejects(sql.savepoint((sql) => sql`INSERT INTO payments VALUES ('eve', now(), ${-1})`), { code: "23514" });
    await sql`INSERT INTO samples ${sql(sample)}`;
  });

  const reads = [1, 2, 3, 4].map(() => sql`SELECT n, total, last_day FROM spend WHERE user_id = ${"ada"}`);
  for (const rows of await Promise.all(reads)) assert.deepEqual([...rows], live);
  assert.deepEqual([...(await sql`SELECT n, total, last_day FROM spend AS OF TIMESTAMP ${day(2)} WHERE user_id = ${"ada"}`)], onDay2);

  // postgres.js makes NaN of a NULL in an array of numbers, whichever server sent it.
  const [stored] = await sql`SELECT * FROM samples`;
  assert.deepEqual({ ...stored, numbers: stored.numbers.map((n) => (Number.isNaN(n) ? null : n)) }, sample);

  const sizes = [];
  for await (const rows of sql`SELECT * FROM payments`.cursor(2)) sizes.push(rows.length);
  assert.deepEqual(sizes, [2, 2, 1]);
  await sql.end();
}

main();
