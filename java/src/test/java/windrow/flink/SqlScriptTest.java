package windrow.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import windrow.flink.testing.Program;

/** A script in Flink's dialect runs unchanged on the program and on Flink SQL. */
class SqlScriptTest {
  private static final String SCRIPT =
      """
      CREATE TABLE orders (
        id BIGINT, shop ROW<name STRING>, ts TIMESTAMP(3),
        WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
      ) WITH ('connector' = 'filesystem', 'path' = '%1$s/orders.jsonl', 'format' = 'json');
      CREATE TABLE payments (
        order_id BIGINT, paid DECIMAL(8, 2), ts TIMESTAMP(3),
        WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
      ) WITH ('connector' = 'filesystem', 'path' = 'file://%1$s/payments.csv', 'format' = 'csv');
      CREATE TABLE sales (
        opened TIMESTAMP(3), shop STRING, orders BIGINT, paid DECIMAL(10, 1)
      ) WITH ('connector' = 'filesystem', 'path' = '%1$s/sales', 'format' = 'csv',
              'csv.field-delimiter' = '|');
      CREATE VIEW settled AS
        SELECT o.ts, o.id, o.shop.name AS shop, p.paid FROM orders o LEFT JOIN payments p
        ON o.id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '20' SECOND;
      INSERT INTO sales
        SELECT window_start, shop, COUNT(DISTINCT id), CAST(SUM(paid) AS DECIMAL(10, 1))
        FROM TABLE(TUMBLE(TABLE settled, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
        GROUP BY window_start, window_end, shop""";

  @TempDir private Path folder;

  @Test
  void aJoinAndAWindowGiveTheSameTableOnBoth() throws Exception {
    writeInputs();
    String script = SCRIPT.formatted(folder);
    TableEnvironment flink =
        StreamTableEnvironment.create(StreamExecutionEnvironment.createLocalEnvironment(1));
    for (String statement : script.split(";")) {
      flink.executeSql(statement).await();
    }
    List<Row> theirs = sales(flink);
    Files.move(folder.resolve("sales"), folder.resolve("sales-of-flink"));

    Program.run(List.of("sql", script));

    assertThat(sales(flink)).hasSizeGreaterThan(20).containsExactlyInAnyOrderElementsOf(theirs);
  }

  /** Flink reads the table whoever wrote it, which also checks the form of the program's files. */
  private static List<Row> sales(TableEnvironment flink) {
    return CollectionUtil.iteratorToList(flink.executeSql("SELECT * FROM sales").collect());
  }

  /** The rows are a little out of order. Some orders are paid too late for the join. */
  private void writeInputs() throws Exception {
    Random random = new Random(1);
    List<String> orders = new ArrayList<>();
    List<String> payments = new ArrayList<>();
    for (int second = 0; second < 600; second++) {
      orders.add(
          "{\"id\": %d, \"shop\": {\"name\": \"s%d\"}, \"ts\": \"%s\"}"
              .formatted(second, random.nextInt(3), timeAt(second ^ 3)));
      payments.add(
          "%d,%d.%02d,%s"
              .formatted(
                  second - random.nextInt(30),
                  random.nextInt(500),
                  random.nextInt(100),
                  timeAt(second ^ 1)));
    }
    Files.write(folder.resolve("orders.jsonl"), orders);
    Files.write(folder.resolve("payments.csv"), payments);
  }

  private static String timeAt(int second) {
    return "2026-03-01 09:%02d:%02d.250".formatted(second / 60, second % 60);
  }
}
