import java.io.StringReader;
import java.math.BigDecimal;
import java.nio.file.*;
import java.sql.*;
import java.time.*;
import java.util.*;
import org.postgresql.PGConnection;
import org.postgresql.util.*;

/** Follows the story in clients_test.go, and then reads the metadata. */
class Jdbc {
  /** From the sixth run of a statement the driver prepares it, and then asks for binary results. */
  static final int RUNS = 8;

  public static void main(String[] args) throws Exception {
    String url = "jdbc:postgresql://" + System.getenv("PGHOST") + ":" + System.getenv("PGPORT") + "/lookback?user=lookback";
    try (Connection conn = DriverManager.getConnection(url)) {
      conn.createStatement().execute(Files.readString(Path.of("testdata/schema.sql")));
      write(conn);
      read(conn);
      roundTrip(conn);
      describe(conn);
    }
  }

  static OffsetDateTime day(int n) {
    return OffsetDateTime.of(2020, 1, n, 0, 0, 0, 0, ZoneOffset.UTC);
  }

  static void write(Connection conn) throws Exception {
    conn.setAutoCommit(false);
    PreparedStatement insert = conn.prepareStatement("INSERT INTO payments VALUES (?, ?, ?)");
    for (int n = 1; n <= 3; n++) bind(insert, "ada", day(n), (double) n).addBatch();
    expect(insert.executeBatch(), new int[] {1, 1, 1});
    Savepoint savepoint = conn.setSavepoint();
    try {
      bind(insert, "eve", day(1), -1.0).execute();
      throw new AssertionError("a negative amount was stored");
    } catch (SQLException e) {
      expect(e.getSQLState(), "23514");
      conn.rollback(savepoint);
    }
    StringReader csv = new StringReader("ada,2020-01-04,4\nbob,2020-01-01,10\n");
    expect(conn.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY payments FROM STDIN CSV", csv), 2L);
    conn.commit();

    Statement paged = conn.createStatement();
    paged.setFetchSize(2);
    expect(text(paged.executeQuery("SELECT amount::int FROM payments ORDER BY 1"), "amount"), "1; 2; 3; 4; 10");
    conn.setAutoCommit(true);
  }

  static void read(Connection conn) throws Exception {
    PreparedStatement live = conn.prepareStatement("SELECT * FROM spend WHERE user_id = ?");
    PreparedStatement past = conn.prepareStatement("SELECT * FROM spend AS OF TIMESTAMP ? WHERE user_id = ?");
    for (int run = 0; run < RUNS; run++) {
      expect(text(bind(live, "ada").executeQuery(), "n", "total", "last_day"), "4 10.0 null");
      expect(text(bind(past, day(2), "ada").executeQuery(), "n", "total", "last_day"), "2 3.0 2.0");
      expect(text(bind(past, Timestamp.from(day(2).toInstant()), "ada").executeQuery(), "n"), "2");
    }
  }

  static void roundTrip(Connection conn) throws Exception {
    LocalDateTime wall = LocalDateTime.parse("2020-01-02T03:04:05.678");
    Object[] sample = {
      true, (short) -32768, 2147483647, 9007199254740993L, 1.5f, 0.1, new BigDecimal("12345678901234567890.12345"),
      "it's \\ \u00e9", "five", UUID.fromString("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"), new byte[] {0, -1},
      LocalDate.of(2020, 2, 29), wall, wall.atOffset(ZoneOffset.UTC), new PGInterval(0, 0, 1, 2, 3, 4),
      typed("json", "{\"a\": 1}"), typed("jsonb", "{\"b\": [true, null]}"), new Integer[] {1, null, 3}, new String[] {"a b", "c"},
    };
    PreparedStatement insert = conn.prepareStatement("INSERT INTO samples VALUES (?" + ", ?".repeat(sample.length - 1) + ")");
    PreparedStatement select = conn.prepareStatement("SELECT * FROM samples LIMIT 1");
    for (int run = 0; run < RUNS; run++) {
      bind(insert, sample).execute();
      ResultSet row = select.executeQuery();
      row.next();
      for (int i = 0; i < sample.length; i++) {
        Object want = sample[i];
        boolean asked = want instanceof Short || want instanceof java.time.temporal.Temporal;
        Object got = asked ? row.getObject(i + 1, want.getClass()) : row.getObject(i + 1);
        expect(got instanceof Array array ? array.getArray() : got, want);
      }
      expect(row.getMetaData().getColumnTypeName(18), "_int4");
    }
  }

  static void describe(Connection conn) throws Exception {
    conn.createStatement().execute("CREATE ROLE serving; GRANT SELECT ON payments TO serving");
    DatabaseMetaData meta = conn.getMetaData();
    expect(meta.getDatabaseMajorVersion(), 17);
    expect(text(meta.getCatalogs(), "TABLE_CAT"), "lookback");
    expect(text(meta.getSchemas(), "TABLE_SCHEM"), "information_schema; lookback; pg_catalog; public");
    expect(text(meta.getTables(null, "public", "%", null), "TABLE_NAME", "TABLE_TYPE", "REMARKS"),
        "spend MATERIALIZED VIEW null; payments TABLE card payments; samples TABLE null; mean_spend VIEW null");
    expect(text(meta.getColumns(null, "public", "payments", "%"), "COLUMN_NAME", "TYPE_NAME", "IS_NULLABLE", "COLUMN_DEF", "REMARKS"),
        "user_id text NO null null; ts timestamptz NO null null; amount float8 YES 0 in euros");
    expect(text(meta.getColumns(null, null, "samples", "exact"), "COLUMN_SIZE", "DECIMAL_DIGITS"), "30 5");
    expect(text(meta.getColumns(null, null, "samples", "numbers"), "DATA_TYPE"), "" + Types.ARRAY);
    expect(text(meta.getTablePrivileges(null, "public", "payments"), "GRANTEE", "PRIVILEGE").contains("serving SELECT"), true);
    expect(text(meta.getColumnPrivileges(null, "public", "payments", "ts"), "GRANTEE", "PRIVILEGE").contains("lookback SELECT"), true);
    expect(text(meta.getTypeInfo(), "TYPE_NAME").contains("timestamptz"), true);
    expect(text(meta.getFunctions(null, null, "initcap"), "FUNCTION_NAME"), "initcap");
    expect(text(meta.getFunctionColumns(null, null, "initcap", "%"), "TYPE_NAME"), "text; text");
    expect(meta.getSQLKeywords().contains("ilike"), true);
    expect(meta.getMaxColumnNameLength(), 63);
    expect(meta.getDefaultTransactionIsolation(), Connection.TRANSACTION_READ_COMMITTED);
    for (ResultSet none : List.of(
        meta.getPrimaryKeys(null, null, "payments"), meta.getImportedKeys(null, null, "payments"),
        meta.getExportedKeys(null, null, "payments"), meta.getIndexInfo(null, null, "payments", false, false),
        meta.getBestRowIdentifier(null, null, "payments", 0, false), meta.getProcedures(null, null, "%"),
        meta.getUDTs(null, null, "%", null))) {
      expect(none.next(), false);
    }
    expect(conn.getSchema(), "public");
    expect(conn.isValid(0), true);
  }

  static PGobject typed(String type, String value) throws SQLException {
    PGobject object = new PGobject();
    object.setType(type);
    object.setValue(value);
    return object;
  }

  static PreparedStatement bind(PreparedStatement statement, Object... values) throws SQLException {
    for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
    return statement;
  }

  static String text(ResultSet rows, String... columns) throws SQLException {
    StringJoiner all = new StringJoiner("; ");
    while (rows.next()) {
      StringJoiner row = new StringJoiner(" ");
      for (String column : columns) row.add(String.valueOf(rows.getObject(column)));
      all.add(row.toString());
    }
    return all.toString();
  }

  static void expect(Object got, Object want) {
    if (!Objects.deepEquals(got, want)) throw new AssertionError("got " + got + ", want " + want);
  }
}
