package windrow.jni;

import java.util.Locale;

/** What became of the rows, as {@code --stats} tells it. The native side knows this order. */
public enum Count {
  READ,
  USED,
  FILTERED,
  LATE,
  REJECTED,
  UNASSIGNED,
  PARTLY_LATE,
  RESULTS,
  BAD_RESULTS;

  /** A zero for each count, by its ordinal. */
  public static long[] zeros() {
    return new long[values().length];
  }

  public long in(long[] counts) {
    return counts[ordinal()];
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
