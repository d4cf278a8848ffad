import java.math.BigDecimal;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.util.Date;
import java.util.Locale;
import java.util.Random;
import java.util.TimeZone;

/**
 * Prints expressions, each with what Java's own classes make of it after a tab.
 *
 * <p>java -Dfile.encoding=UTF-8 JavaMasks.java 2 > java_masks.tsv
 *
 * <p>The number is how many random values each mask gets.
 */
public class JavaMasks {
  static final String[] NUMBER_MASKS = {
    "#", " 0", "0.00", "#.##", "#.00", ".##", "#.", "#,##0.###", "#,##,###.0", "000,000",
    "####0.0#########;-####0.0#########", " 000.00;-000.00", "#,##0.00;(#)", "#.#%", "0‰",
    "'#'0 'o''clock'", "$#,##0.00"
  };
  static final String[] DATE_MASKS = {
    "yyyy/MM/dd HH:mm:ss.SSS", "yyyyMMddHHmmss", "d.M.y k:m:s.S", "EEE, dd MMM yyyy hh:mm a Z",
    "EEEE MMMM d ''yyyy K a", "yyyy-MM-dd'T'HH:mm:ssXXX", "yyyyy HH X", "yyyy-MM-dd HH:mmXX"
  };

  static String text(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  static DecimalFormat numbers(String mask) {
    return new DecimalFormat(mask, DecimalFormatSymbols.getInstance(Locale.US));
  }

  static SimpleDateFormat dates(String mask, String zone) {
    SimpleDateFormat format = new SimpleDateFormat(mask, Locale.US);
    format.setTimeZone(TimeZone.getTimeZone(zone));
    format.setLenient(false);
    return format;
  }

  static String formatNumber(Number number, String mask) {
    String shown = numbers(mask).format(number);
    System.out.printf("format_number(%s, %s)\t'%s'%n", number, text(mask), shown);
    return shown;
  }

  static void parseNumber(String shown, String mask) {
    ParsePosition position = new ParsePosition(0);
    Number number = numbers(mask).parse(shown, position);
    String call = "parse_number(" + text(shown) + ", " + text(mask) + ")";
    if (position.getIndex() < shown.length()) {
      System.out.println(call + "\trefused");
    } else {
      System.out.println(call + " = " + number + "\ttrue");
    }
  }

  static void parseTime(String shown, String mask, String zone) {
    Date date = dates(mask, zone).parse(shown, new ParsePosition(0));
    System.out.printf(
        "epoch_ms(parse_time(%s, %s, %s))\t%s%n",
        text(shown), text(mask), text(zone), date == null ? "refused" : date.getTime());
  }

  public static void main(String[] arguments) {
    int rounds = Integer.parseInt(arguments[0]);
    Random random = new Random(1);
    for (String mask : NUMBER_MASKS) {
      for (Number number : new Number[] {0L, 0.125, -0.004, 2.5}) formatNumber(number, mask);
      for (int round = 0; round < rounds; round++) {
        long digits = random.nextLong() >> (16 + random.nextInt(44));
        double fraction = BigDecimal.valueOf(digits, random.nextInt(6)).doubleValue();
        parseNumber(formatNumber(round % 2 == 0 ? fraction : (Number) digits, mask), mask);
      }
    }
    formatNumber(Long.MAX_VALUE, "#,##0%");
    for (double number : new double[] {1e22, 1.005, 0.015, 0.1}) formatNumber(number, "0.00");
    formatNumber(0.1, "0.00000000000000000000");
    for (String shown :
        "1,234.5| 1|1 |+1|-.5|1.|1,|,1|1.2,3|1E3|1E-2|1E+2|1e3|1E|x|-|9007199254740993.00"
            .split("\\|")) {
      parseNumber(shown, "#,##0.###");
    }
    for (String shown : new String[] {"1,234", "1.5", " 12", "- 12", "-12"}) {
      parseNumber(shown, "#");
      parseNumber(shown, " 0");
    }

    String[] zones = {"Europe/Berlin", "UTC", "America/St_Johns"};
    for (String mask : DATE_MASKS) {
      for (int round = 0; round < rounds; round++) {
        String zone = zones[random.nextInt(zones.length)];
        long time = random.nextLong(-600_000_000_000L, 4_000_000_000_000L);
        String shown = dates(mask, zone).format(new Date(time));
        System.out.printf(
            "format_time(from_epoch_ms(%d), %s, %s)\t'%s'%n",
            time, text(mask), text(zone), shown);
        parseTime(shown, mask, zone);
      }
    }
    for (String shown :
        ("2024/2/9 1:2|2024/02/30 01:02|2024/02/09 24:00| 2024/ 2/09  01:02|2024/02/09 01:02 on"
                + "|2024/02/09|2024-02-09 01:02|2024/03/31 02:30|2024/10/27 02:30")
            .split("\\|")) {
      parseTime(shown, "yyyy/MM/dd HH:mm", "Europe/Berlin");
    }
    for (String shown :
        ("fri 9 FEBRUARY 24 12 am GMT|Friday 9 Feb 2024 12 PM GMT+1:30|Sat 9 Feb 24 1 AM UTC"
                + "|Fri 9 Feb 24 0 AM -0100|Fri 9 Feb 24 1 AM +01:00")
            .split("\\|")) {
      parseTime(shown, "EEE d MMM yy h a Z", "Europe/Berlin");
    }
    parseTime("1.5", "s.SSS", "UTC");
    parseTime("1.123456", "s.SSS", "UTC");
  }
}
