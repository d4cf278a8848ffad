package windrow.flink.files;

import java.io.IOException;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import windrow.UsageException;
import windrow.flink.operator.Plan;
import windrow.flink.operator.WindowOperator;
import windrow.jni.Engine;
import windrow.jni.HostedJob;
import windrow.jni.NativeJob;
import windrow.jni.Table;
import windrow.jni.TextStyle;

/** Lays out the Flink job: files, windows, files. Savepoints know its operators by their uids. */
final class FileJob {
  private FileJob() {}

  static void build(RunSettings run, Survey survey, StreamExecutionEnvironment flink) {
    Plan plan = Plan.of(Reading.leftForWindows(run.job()), survey.type());
    TextStyle lateStyle =
        run.late() == null ? null : new TextStyle(RunSettings.formatByEnding(run.late()), null, 0);
    DataStream<Row> rows =
        flink
            .fromSource(
                new FilesSource(Reading.of(run.job(), survey, plan), survey.files()),
                WatermarkStrategy.noWatermarks(),
                "files",
                survey.type())
            .uid("windrow-files");
    SingleOutputStreamOperator<byte[]> results =
        WindowOperator.apply(rows, plan, new LineOutputs(run.style(), lateStyle))
            .uid("windrow-windows");
    results
        .sinkTo(partsIn(run.output(), plan, Table.RESULTS, run.style()))
        .name("results")
        .uid("windrow-results");
    if (lateStyle != null) {
      results
          .getSideOutput(LineOutputs.LATE)
          .sinkTo(partsIn(run.late(), plan, Table.LATE_ROWS, lateStyle))
          .name("late rows")
          .uid("windrow-late");
    }
  }

  /** Parts of two runs in one folder would read as repeated results. */
  static void checkFolders(RunSettings run, ReadableConfig flink) throws IOException {
    if (run.late() != null && folder(run.late()).equals(folder(run.output()))) {
      throw new UsageException("late rows and results share '" + run.late() + "'; part them");
    }
    boolean resumes = flink.getOptional(StateRecoveryOptions.SAVEPOINT_PATH).isPresent();
    for (String name : new String[] {run.output(), run.late()}) {
      if (name != null) {
        checkFolder(name, resumes);
      }
    }
  }

  private static void checkFolder(String name, boolean mayHaveParts) throws IOException {
    Path folder = folder(name);
    FileSystem files;
    try {
      files = folder.getFileSystem();
    } catch (IOException e) {
      throw new UsageException(
          "Flink has no file system for '" + name + "'; name a folder, or add that plugin");
    }
    if (!files.exists(folder)) {
      return;
    }
    if (!files.getFileStatus(folder).isDir()) {
      throw new UsageException(
          "'" + name + "' is a file, and Flink writes a folder of parts; name a new folder");
    }
    if (!mayHaveParts && files.listStatus(folder).length > 0) {
      throw new UsageException(
          "the folder '" + name + "' is not empty; name a new one, or resume from a savepoint");
    }
  }

  /** The tasks have other working folders than the client. */
  private static Path folder(String name) {
    if (name.contains("://")) {
      return new Path(name);
    }
    String absolute = java.nio.file.Path.of(name).toAbsolutePath().normalize().toString();
    return new Path("file", null, absolute);
  }

  private static FileSink<byte[]> partsIn(String name, Plan plan, Table table, TextStyle style) {
    try (NativeJob job = new NativeJob(plan.job().settings())) {
      job.keep(Table.LATE_ROWS);
      try (HostedJob hosted = plan.bind(job);
          Engine engine = hosted.start()) {
        return Parts.sink(folder(name), style.format(), engine.header(table, style));
      }
    }
  }
}
