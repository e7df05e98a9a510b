const assert = require("node:assert/strict");
const { pipeline } = require("node:stream/promises");
const { Pool } = require("pg");
const copy = require("pg-copy-streams");
const { batch, copied, day, live, onDay2, sample, schema } = require("./story");

async function main() {
  const pool = new Pool();
  const client = await pool.connect();
  const rows = async (query, values) => (await client.query(query, values)).rows;
  await client.query(schema);
  await client.query(
    "INSERT INTO payments SELECT * FROM unnest($1::text[], $2::timestamptz[], $3::float8[])",
    ["user_id", "ts", "amount"].map((column) => batch.map((payment) => payment[column])),
  );
  await pipeline(copied, client.query(copy.from("COPY payments FROM STDIN CSV")));

  await assert.rejects(client.query("INSERT INTO payments VALUES ('eve', now(), $1)", [-1]), { code: "23514" });

  for (let run = 0; run < 2; run++) {
    assert.deepEqual(await rows({ name: "live", text: "SELECT n, total, last_day FROM spend WHERE user_id = $1" }, ["ada"]), live);
  }
  assert.deepEqual(await rows("SELECT n, total, last_day FROM spend AS OF TIMESTAMP $1 WHERE user_id = $2", [day(2), "ada"]), onDay2);

  const values = Object.values(sample);
  await client.query(`INSERT INTO samples VALUES (${values.map((_, i) => `$${i + 1}`)})`, values);
  const [stored] = await rows("SELECT * FROM samples");
  assert.deepEqual({ ...stored, span: stored.span.toISO() }, { ...sample, span: "P0Y0M1DT2H3M4S" });

  const columns = await rows("SELECT data_type FROM information_schema.columns WHERE table_name = $1 ORDER BY ordinal_position", ["spend"]);
  assert.deepEqual(columns.map((c) => c.data_type), ["text", "bigint", "double precision", "double precision"]);
  client.release();
  await pool.end();
}

main();
