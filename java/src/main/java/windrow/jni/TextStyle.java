package windrow.jni;

import java.io.Serializable;

/**
 * How rows become lines, in the words of --format and --time-output. {@code formulaGuard} is 0 by
 * default, 1 for --guard-formulas and -1 for --no-guard-formulas.
 */
public record TextStyle(String format, String timeOutput, int formulaGuard)
    implements Serializable {}
