import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;

/**
 * Runs scripts one after another in one JVM: FlinkScripts SCRIPT...
 *
 * <p>Each script's answer goes to SCRIPT.out. For an INSERT that is the job's milliseconds, without
 * planning or starting the cluster. For a SELECT it is the final rows, with tabs between cells.
 */
public final class FlinkScripts {
  private FlinkScripts() {}

  public static void main(String[] scripts) throws Exception {
    for (String script : scripts) {
      TableEnvironment tables = FlinkSqlPeer.newEnvironment();
      TableResult last = null;
      boolean inserts = false;
      for (String statement : Files.readString(Path.of(script)).strip().split(";")) {
        last = tables.executeSql(statement);
        inserts = statement.strip().startsWith("INSERT");
      }
      Files.write(Path.of(script + ".out"), inserts ? jobTime(last) : finalRows(last));
    }
  }

  private static List<String> jobTime(TableResult result) throws Exception {
    long millis = result.getJobClient().orElseThrow().getJobExecutionResult().get().getNetRuntime();
    return List.of(Long.toString(millis));
  }

  /**
   * Applies the changelog, in which a row may be taken back. For Nexmark's q9, Flink 2.3 sends
   * updates and takes nothing back. Such an update replaces the row with the same first column.
   */
  private static List<String> finalRows(TableResult result) throws Exception {
    Map<String, Integer> counts = new HashMap<>();
    Map<Object, String> latest = new HashMap<>();
    boolean takesBack = false;
    try (CloseableIterator<Row> rows = result.collect()) {
      while (rows.hasNext()) {
        Row row = rows.next();
        StringJoiner line = new StringJoiner("\t");
        for (int i = 0; i < row.getArity(); i++) {
          line.add(Objects.toString(row.getField(i), ""));
        }
        boolean adds = row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER;
        takesBack |= !adds;
        String earlier = latest.put(row.getField(0), line.toString());
        if (row.getKind() == RowKind.UPDATE_AFTER && !takesBack) {
          counts.merge(earlier, -1, Integer::sum);
        }
        counts.merge(line.toString(), adds ? 1 : -1, Integer::sum);
      }
    }
    List<String> lines = new ArrayList<>();
    counts.forEach((line, count) -> lines.addAll(Collections.nCopies(count, line)));
    return lines;
  }
}
