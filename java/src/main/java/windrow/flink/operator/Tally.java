package windrow.flink.operator;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.MetricGroup;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import windrow.jni.Count;

/**
 * Tells what became of a task's rows: as metrics, as accumulators and, for lost rows, in the log.
 * The counts are the engines' own, so they go on across restarts and count no row twice.
 */
public final class Tally {
  private static final Logger LOG = LoggerFactory.getLogger(Tally.class);
  private static final Count[] COUNTS = Count.values();

  private final LongCounter[] totals = new LongCounter[COUNTS.length];
  private final String task;
  private long lostWhenLogged;

  Tally(RuntimeContext context) {
    task = context.getTaskInfo().getTaskNameWithSubtasks();
    MetricGroup metrics = context.getMetricGroup().addGroup("windrow");
    for (Count count : COUNTS) {
      LongCounter total = context.getLongCounter(accumulatorName(count));
      totals[count.ordinal()] = total;
      metrics.gauge(count.label(), total::getLocalValue);
    }
  }

  public static String accumulatorName(Count count) {
    return "windrow." + count.label();
  }

  /** A sentence for each way in which rows were left out of results. */
  public static List<String> losses(long[] counts) {
    List<String> losses = new ArrayList<>();
    for (Count count : COUNTS) {
      String fate =
          switch (count) {
            case LATE -> "came late and joined no window; a longer delay waits for them";
            case PARTLY_LATE -> "missed some of their windows; a longer delay waits for them";
            case REJECTED -> "could not be read (rejected)";
            case UNASSIGNED -> "fell between windows (unassigned)";
            default -> null;
          };
      if (fate != null && count.in(counts) > 0) {
        losses.add("%d of %d rows %s".formatted(count.in(counts), Count.READ.in(counts), fate));
      }
    }
    if (Count.BAD_RESULTS.in(counts) > 0) {
      losses.add("%d results could not be computed".formatted(Count.BAD_RESULTS.in(counts)));
    }
    return losses;
  }

  void addRestored(KeyGroup group) {
    for (Count count : COUNTS) {
      totals[count.ordinal()].add(group.total(count));
    }
  }

  void addStep(KeyGroup group) {
    for (Count count : COUNTS) {
      totals[count.ordinal()].add(group.gained(count));
    }
    // At each tenfold, so that an endless stream neither hides its losses nor floods the log.
    if (lost() > lostWhenLogged * 10) {
      logLosses();
    }
  }

  void logLosses() {
    if (lost() > lostWhenLogged) {
      lostWhenLogged = lost();
      long[] counts = Count.zeros();
      for (Count count : COUNTS) {
        counts[count.ordinal()] = total(count);
      }
      losses(counts).forEach(loss -> LOG.warn("{}: {}", task, loss));
    }
  }

  private long lost() {
    long rows = total(Count.READ) - total(Count.USED) - total(Count.FILTERED);
    return rows + total(Count.PARTLY_LATE) + total(Count.BAD_RESULTS);
  }

  private long total(Count count) {
    return totals[count.ordinal()].getLocalValuePrimitive();
  }
}
