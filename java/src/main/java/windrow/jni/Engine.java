package windrow.jni;

import java.util.function.Consumer;

/** The windows of some keys, as in engine.h. Times are nanoseconds since 1970. */
public final class Engine extends Handle {
  Engine(long pointer) {
    super(pointer, Native::engineFree);
  }

  public void push(Column[] columns, int rows) {
    Native.enginePush(pointer(), columns, rows);
  }

  public void advance(long watermark) {
    Native.engineAdvance(pointer(), watermark);
  }

  public void finish() {
    Native.engineFinish(pointer());
  }

  public long watermark() {
    return Native.engineWatermark(pointer());
  }

  /** Fills in an array like that of {@link Count#zeros}. */
  public void readCounts(long[] counts) {
    Native.engineCounts(pointer(), counts);
  }

  /** Each batch is a column whose children are the table's columns. */
  public void take(Table table, Consumer<Column> batches) {
    Native.engineTake(pointer(), table.ordinal(), batches);
  }

  public byte[] takeLines(Table table, TextStyle style) {
    return lines(table, style, false);
  }

  public byte[] header(Table table, TextStyle style) {
    return lines(table, style, true);
  }

  public byte[] save() {
    return Native.engineSave(pointer());
  }

  private byte[] lines(Table table, TextStyle style, boolean header) {
    return Native.engineLines(
        pointer(),
        table.ordinal(),
        Native.utf8(style.format()),
        Native.utf8(style.timeOutput()),
        style.formulaGuard(),
        header);
  }
}
