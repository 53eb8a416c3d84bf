import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Times getColumns. Takes a URL, a user, a table pattern with any %d for a number, and the rows to expect; prints the mean in ms. */
public final class Columns {
  private static final int CALLS = 50;

  public static void main(String[] args) throws SQLException {
    try (Connection db = DriverManager.getConnection(args[0], args[1], "")) {
      int expected = Integer.parseInt(args[3]);
      time(db, args[2], expected); // so that the JVM has compiled the driver
      System.out.println(time(db, args[2], expected));
    }
  }

  private static double time(Connection db, String pattern, int expected) throws SQLException {
    long began = System.nanoTime();
    for (int call = 0; call < CALLS; call++) {
      int found = 0;
      try (ResultSet columns = db.getMetaData().getColumns(null, "public", pattern.replace("%d", "" + call), "%")) {
        while (columns.next()) {
          found++;
        }
      }
      if (found != expected) {
        throw new IllegalStateException("got " + found + " columns, want " + expected);
      }
    }
    return (System.nanoTime() - began) / 1e6 / CALLS;
  }
}
