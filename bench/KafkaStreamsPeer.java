import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;

/**
 * Count, sum, minimum and maximum of `value` for each record key and fixed window, once the window
 * has closed. It takes the record's own key and time, so it parses one field and repartitions
 * nothing, and it keeps its state in memory.
 *
 * <p>Arguments: INPUT OUTPUT LENGTH_S GRACE_S [PROPERTY=VALUE]...
 */
public class KafkaStreamsPeer {
  private static final JsonFactory JSON = new JsonFactory();

  public static void main(String[] arguments) {
    Duration length = Duration.ofSeconds(Long.parseLong(arguments[2]));
    Duration grace = Duration.ofSeconds(Long.parseLong(arguments[3]));
    Properties properties = new Properties();
    for (int i = 4; i < arguments.length; i++) {
      String[] parts = arguments[i].split("=", 2);
      properties.put(parts[0], parts[1]);
    }

    Materialized<String, byte[], WindowStore<Bytes, byte[]>> store =
        Materialized.<String, byte[]>as(
                Stores.inMemoryWindowStore("windows", length.plus(grace), length, false))
            .withKeySerde(Serdes.String())
            .withValueSerde(Serdes.ByteArray());
    Suppressed.StrictBufferConfig buffer = Suppressed.BufferConfig.unbounded();
    if (!properties.containsKey("processing.guarantee")) {
      store = store.withLoggingDisabled();
      buffer = buffer.withLoggingDisabled();
    }

    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(arguments[0], Consumed.with(Serdes.String(), Serdes.ByteArray()))
        .groupByKey()
        .windowedBy(TimeWindows.ofSizeAndGrace(length, grace))
        .aggregate(
            () -> summary(0, 0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY),
            (key, row, summary) -> add(summary, valueOf(row)),
            store)
        .suppress(Suppressed.untilWindowCloses(buffer))
        .toStream()
        .map((window, summary) -> KeyValue.pair(window.key(), result(window, summary)))
        .to(arguments[1], Produced.with(Serdes.String(), Serdes.String()));
    new KafkaStreams(builder.build(), properties).start();
  }

  private static byte[] summary(long count, double sum, double min, double max) {
    return ByteBuffer.allocate(32).putLong(count).putDouble(sum).putDouble(min).putDouble(max).array();
  }

  private static byte[] add(byte[] summary, double value) {
    ByteBuffer old = ByteBuffer.wrap(summary);
    return summary(
        old.getLong() + 1,
        old.getDouble() + value,
        Math.min(old.getDouble(), value),
        Math.max(old.getDouble(), value));
  }

  private static double valueOf(byte[] row) {
    try (JsonParser parser = JSON.createParser(row)) {
      while (parser.nextValue() != null) {
        if ("value".equals(parser.currentName())) return parser.getDoubleValue();
      }
      throw new IOException("a row has no value");
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static String result(Windowed<String> window, byte[] summary) {
    ByteBuffer parts = ByteBuffer.wrap(summary);
    return "{\"window_start\":" + window.window().start()
        + ",\"window_end\":" + window.window().end()
        + ",\"key\":\"" + window.key()
        + "\",\"count\":" + parts.getLong()
        + ",\"sum\":" + parts.getDouble()
        + ",\"min\":" + parts.getDouble()
        + ",\"max\":" + parts.getDouble() + "}";
  }
}
