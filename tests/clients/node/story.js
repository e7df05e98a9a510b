// What both JavaScript clients write and expect to read. clients_test.go tells the story.
const { readFileSync } = require("node:fs");

const day = (n) => new Date(Date.UTC(2020, 0, n));
const instant = new Date("2020-01-02T03:04:05.678Z");

module.exports = {
  day,
  schema: readFileSync("testdata/schema.sql", "utf8"),
  batch: [1, 2, 3].map((n) => ({ user_id: "ada", ts: day(n), amount: n })),
  copied: ["ada,2020-01-04,4\n", "bob,2020-01-01,10\n"],
  live: [{ n: "4", total: 10, last_day: null }],
  onDay2: [{ n: "2", total: 3, last_day: 2 }],
  sample: {
    flag: true, small: -32768, whole: 2147483647, big: "9007199254740993", single: 1.5, precise: 0.1,
    exact: "12345678901234567890.12345", words: "it's \\ é", short: "five", id: "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
    raw: Buffer.from([0, 255]), day: new Date("2020-02-29"), wall: instant, instant, span: "1 day 02:03:04",
    doc: { a: 1 }, tree: { b: [true, null] }, numbers: [1, null, 3], tags: ["a b", "c"],
  },
};
