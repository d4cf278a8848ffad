import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;

/** Runs one streaming query on a local cluster: FlinkSqlPeer CREATE_TABLE QUERY OUTPUT_FOLDER. */
public final class FlinkSqlPeer {
  private FlinkSqlPeer() {}

  static TableEnvironment newEnvironment() {
    Configuration settings = new Configuration();
    settings.setString("parallelism.default", "2");
    settings.setString("pipeline.object-reuse", "true");
    settings.setString("rest.bind-address", "localhost");
    settings.setString("table.local-time-zone", "UTC");
    return TableEnvironment.create(settings);
  }

  public static void main(String[] words) throws Exception {
    TableEnvironment tables = newEnvironment();
    tables.executeSql(words[0]);
    TableDescriptor files =
        TableDescriptor.forConnector("filesystem").option("path", words[2]).format("csv").build();
    tables.sqlQuery(words[1]).executeInsert(files).await();
  }
}
