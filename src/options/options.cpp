#include "options/options.h"

namespace windrow {
namespace {

constexpr unsigned kRuns = kAggregate | kAssign;
constexpr unsigned kReads = kRuns | kInspect;
constexpr unsigned kWindows = kRuns | kExplain;

constexpr CommandInfo kCommands[] = {
    {kAggregate, "aggregate", "agg", "Sum up the rows of each window and key",
     R"(  Rows for each sensor over the last minute, every ten seconds:
    windrow aggregate events.csv --time ts --sliding 60s/10s --by sensor

  Visits that end after half an hour of silence:
    windrow aggregate 'clicks/*.jsonl' --session 30m --by user.id --agg 'count(), last(page)'

  A live stream, waiting five seconds for stragglers:
    tail -f app.jsonl | windrow aggregate - --fixed 1m --delay 5s --agg 'mean(ms), max(ms)'

  Local days, with a first answer after every thousand rows:
    windrow aggregate sales.csv --fixed 1d --tz Europe/Berlin --delay 1h \
      --trigger 'watermark(early=count(1000))' --agg 'sum(price * quantity)')"},
    {kAssign, "assign", "", "Give each row once for each of its windows",
     R"(  Each click with the bounds of its visit:
    windrow assign clicks.csv --time ts --session 30m --by user)"},
    {kExplain, "explain", "", "List the windows that hold an instant",
     R"(    windrow explain --sliding 60s/10s --at 2031-09-29T18:46:30Z
    windrow explain --fixed 1d --tz America/New_York --at 2024-03-10T12:00)"},
    {kInspect, "inspect", "", "Show an input's columns, times and disorder, and a command to try",
     R"(    windrow inspect events.csv
    windrow inspect 'logs/*.jsonl' --time request.at --format json)"},
    {kCheck, "check", "", "Validate a pipeline, and draw it", "    windrow check job.yaml"},
    {kRun, "run", "", "Run a pipeline",
     R"(  A Numaflow pipeline as it stands, with its http source at https://127.0.0.1:8443:
    windrow run pipeline.yaml

  The same as a test, with a function of one's own:
    windrow run pipeline.yaml --input in=messages.jsonl --output out=- --udf sum='python3 sum.py')"},
    {kServeUdf, "serve-udf", "", "Be the container of a reduce vertex in a Numaflow cluster",
     R"(    windrow serve-udf --agg 'sum(value)' --bare
    windrow serve-udf --where 'status < 500' --by route --agg 'n=count(), mean(ms)')"},
    {kCompletions, "completions", "", "Print the completions for a shell",
     R"(    source <(windrow completions bash)
    windrow completions fish > ~/.config/fish/completions/windrow.fish)"},
    {kManual, "manual", "", "Print the man page", "    windrow manual | man -l -"},
};

constexpr OptionInfo kPipelineOptions[] = {
    {"--input", "VERTEX=FILE...", kRun, "Replace a source with JSON Lines of messages"},
    {"--output", "VERTEX=FILE...", kRun, "Replace a sink likewise"},
    {"--param", "NAME=VALUE...", kRun | kCheck, "A variable of a Hop pipeline"},
    {"--print-pipeline", "", kRun | kCheck, "Run nothing, and print a Hop pipeline as YAML"},
    {"--udf", "VERTEX=COMMAND...", kRun, "Start this function; or VERTEX=unix:PATH if it runs"},
    {"--run-commands", "", kRun, "Start the commands that the manifest names"},
    {"--late-by", "window|event", kRun, "Late if its windows have closed (default), or if behind"},
    {"--listen", "URL", kRun, "For all http sources, such as http://:8080"},
    {"--secrets", "DIR", kRun, "Holds each Secret's value as DIR/NAME/KEY"},
};

constexpr OptionInfo kWindowOptions[] = {
    {"--fixed", "LENGTH", kWindows, "Windows that follow one another, such as 1m or 1d"},
    {"--sliding", "LENGTH/SLIDE", kWindows, "Windows that overlap, such as 60s/10s"},
    {"--cumulate", "LENGTH/STEP", kWindows, "Fixed windows that grow by steps, such as 1d/1h"},
    {"--session", "GAP", kWindows, "A key's rows until none comes for GAP"},
    {"--trailing", "LENGTH", kWindows, "The LENGTH up to each row"},
    {"--global", "", kWindows, "One window over all time"},
    {"--window-from", "FILE[#NAME]", kWindows,
     "The window of a Numaflow vertex or a Hop transform"},
    {"--param", "NAME=VALUE...", kWindows, "A variable of that Hop transform"},
    {"--offset", "DURATION", kWindows, "Shift the windows' starts"},
    {"--week-start", "mon|sun", kWindows, "The day on which weeks start"},
    {"--max-length", "DURATION", kWindows, "Cut sessions at this length"},
    {"--merge-touching", "", kWindows, "Join rows that are exactly one gap apart"},
    {"--session-gap-field", "COL", kRuns, "Each row's own gap: seconds, or such as 30m"},
    {"--at", "TIME", kExplain, "The instant; now if left out"},
};

constexpr OptionInfo kTimeOptions[] = {
    {"--time", "COL", kReads, "The event time; needless if one column holds times"},
    {"--time-format", "FORMAT", kReads | kExplain | kServeUdf,
     "auto, s, ms, us, ns or a strftime pattern"},
    {"--tz", "ZONE", kReads | kExplain | kServeUdf,
     "The zone of windows and results; UTC by default"},
    {"--input-tz", "ZONE", kReads | kExplain | kServeUdf,
     "The zone of times that name none; --tz by default"},
    {"--processing-time", "", kRuns, "Use the moment of arrival as the time"},
    {"--clock-field", "COL", kRuns, "Replay processing time from this column"},
};

constexpr OptionInfo kRowOptions[] = {
    {"--by", "COLS...", kRuns | kServeUdf, "The key: columns, or such as h=hour(ts)"},
    {"--agg", "LIST...", kAggregate | kServeUdf,
     "Such as 'n=count(), mean(ms)'; count() by default"},
    {"--let", "NAME=EXPR...", kRuns | kServeUdf, "Compute a column of each row"},
    {"--where", "EXPR...", kRuns | kServeUdf, "Keep only these rows"},
    {"--dedupe-by", "COL", kRuns, "Drop a row whose COL an open window has seen"},
    {"--having", "EXPR...", kRuns | kServeUdf, "Keep only these results"},
    {"--top", "'N by COL'", kRuns | kServeUdf, "Keep each window's N greatest keys"},
    {"--fill", "", kAggregate, "Also give a key's empty windows"},
    {"--fill-for", "DURATION", kAggregate, "Fill only this long after a key's last row"},
    {"--partial", "keep|mark|drop", kRuns, "For windows that the input covers only in part"},
};

constexpr OptionInfo kWatermarkOptions[] = {
    {"--delay", "DURATION", kRuns | kRun, "Close windows this far behind the newest row"},
    {"--watermark-field", "COL", kRuns, "Take the watermark from this column"},
    {"--idle", "DURATION", kRuns, "An input that is quiet this long holds no window open"},
    {"--max-jump", "DURATION", kRuns, "Do not trust a row this far ahead (15m), or off"},
    {"--allowed-lateness", "DURATION", kRuns, "Keep windows for late rows this long"},
    {"--trigger", "TRIGGER", kRuns, "Such as 'watermark(early=count(100))'"},
    {"--panes", "MODE", kRuns, "accumulating (default), discarding or retracting"},
    {"--late", "FILE", kRuns | kRun, "Write late and partly late rows here"},
    {"--on-late", "skip|fail", kRuns | kRun, "Go on past a late row (default), or stop"},
};

constexpr OptionInfo kInputOptions[] = {
    {"--input-format", "FORMAT", kReads,
     "csv, tsv, jsonl, json, parquet or arrow; by default as the file shows"},
    {"--encoding", "NAME", kReads,
     "Of text with no byte order mark, as iconv names it; UTF-8 by default"},
    {"--delimiter", "CHAR", kReads, "Between CSV cells; by default as the file shows"},
    {"--skip-lines", "N", kReads, "Lines above a CSV table; by default as the file shows"},
    {"--header", "", kReads, "The first CSV row holds names, whatever it looks like"},
    {"--no-header", "", kReads, "It holds data; the columns are column1, column2, ..."},
    {"--columns", "NAMES", kReads, "Name the columns of a file with no header: a,b,c"},
    {"--decimal", "point|comma", kReads, "The decimal mark; by default as each column shows"},
    {"--types", "LIST", kReads, "Declare columns' types: 'v=decimal(18,2), code=text'"},
    {"--follow", "", kRuns, "Keep reading files as they grow, are rotated or appear"},
    {"--on-error", "fail|skip", kRuns | kRun,
     "Stop at a bad row (default if the input ends), or go on"},
    {"--rejects", "FILE", kRuns | kRun, "Write skipped bad rows here, with the reasons"},
};

constexpr OptionInfo kOutputOptions[] = {
    {"--output", "FILE", kWindows, "Write results here; standard output by default", "-o"},
    {"--format", "FORMAT", kWindows, "csv, tsv, jsonl, json, parquet, arrow, arrows or table"},
    {"--compress", "none|gzip|zstd", kWindows, "By default as the output's ending says"},
    {"--format", "FORMAT", kInspect, "table (default), json or jsonl"},
    {"--roll-size", "SIZE", kRuns, "Write the results as parts of about this size"},
    {"--roll-every", "DURATION", kRuns, "Write them as parts, each open this long"},
    {"--time-output", "FORMAT", kWindows | kServeUdf, "rfc3339 (default), s, ms, us or ns"},
    {"--start-field", "NAME", kWindows, "Rename window_start"},
    {"--end-field", "NAME", kWindows, "Rename window_end"},
    {"--max-field", "NAME", kWindows, "Add the window's end less 1 ms"},
    {"--session-extent", "", kAggregate, "Add session_last and session_seconds, without the gap"},
    {"--no-guard-formulas", "", kRuns,
     "Write CSV text as it is, even if a spreadsheet would run it"},
    {"--guard-formulas", "", kRuns, "Also guard CSV text that only starts like a formula"},
    {"--plot", "FILE", kAggregate, "Also draw the results, as .html or .svg"},
    {"--stats", "FILE", kRuns | kRun, "Write what became of the rows here, as JSON"},
    {"--print-pipeline", "", kRuns, "Run nothing, and print this job as a pipeline's YAML"},
};

constexpr OptionInfo kServiceOptions[] = {
    {"--checkpoint", "DIR", kRuns | kRun, "Keep the state here; the same command then resumes"},
    {"--checkpoint-every", "DURATION", kRuns | kRun, "10s by default"},
    {"--warn-after", "DURATION", kRuns | kRun, "With no result this long, say why; 1m by default"},
    {"--metrics", "ADDRESS", kRuns | kRun, "Serve /metrics and /health, such as at :9090"},
};

constexpr OptionInfo kHttpOptions[] = {
    {"--http-token-file", "FILE", kRuns, "Ask senders for this token; or set WINDROW_HTTP_TOKEN"},
    {"--http-allow-anonymous", "", kRuns | kRun, "Listen beyond loopback with no token"},
    {"--http-cert", "FILE", kRuns, "The certificate for https://, as PEM"},
    {"--http-key", "FILE", kRuns, "Its key"},
    {"--http-max-body", "SIZE", kRuns | kRun, "The largest request; 4M by default"},
    {"--http-queue", "SIZE", kRuns | kRun, "Memory for events not yet read; 64M by default"},
};

constexpr OptionInfo kKafkaOptions[] = {
    {"--kafka-start", "POSITION", kRuns,
     "earliest (default), latest, committed, committed-or-latest, a time or offsets"},
    {"--kafka-stop", "POSITION", kRuns, "never (default), latest, a time, or such as orders:0=120"},
    {"--kafka-option", "NAME=VALUE...", kRuns, "A property of librdkafka; VALUE may hold ${VAR}"},
    {"--kafka-config", "FILE", kRuns, "Such properties, one on each line"},
};

constexpr OptionInfo kReducerOptions[] = {
    {"--bare", "", kServeUdf, "Give the one aggregate's value alone, not a JSON object"},
    {"--on-error", "skip|fail", kServeUdf, "Log a bad message (default), or fail its stream"},
    {"--socket-dir", "DIR", kServeUdf, "Where to listen; /var/run/numaflow by default"},
};

constexpr OptionInfo kLimitOptions[] = {
    {"--threads", "N", kRuns | kRun, "One for each core by default, up to 16"},
    {"--max-memory", "SIZE", kRuns | kRun, "Such as 4G; by default 90% of what there is"},
    {"--max-record-size", "SIZE", kReads | kRun, "The longest row; 64M by default"},
    {"--max-nesting", "N", kReads | kRun, "How deep JSON may nest; 256 by default"},
    {"--max-expression-depth", "N", kRuns | kRun, "How deep expressions may nest; 200 by default"},
    {"--max-results-per-row", "N", kWindows | kRun, "What one row may cause; 1000000 by default"},
};

constexpr OptionGroup kGroups[] = {
    {"Pipeline", kPipelineOptions},
    {"Windows", kWindowOptions},
    {"Time", kTimeOptions},
    {"Rows and results", kRowOptions},
    {"Watermark and triggers", kWatermarkOptions},
    {"Input", kInputOptions},
    {"Output", kOutputOptions},
    {"Running as a service", kServiceOptions},
    {"Listening, as at http://:8080/events", kHttpOptions},
    {"Kafka, as in kafka://HOST:PORT/TOPIC", kKafkaOptions},
    {"As a reducer", kReducerOptions},
    {"Limits", kLimitOptions},
};

}  // namespace

std::span<const CommandInfo> commands() { return kCommands; }
std::span<const OptionGroup> option_groups() { return kGroups; }

OperandInfo operand_of(Command command) {
  if ((command & kReads) != 0) return {"INPUT", "Files, globs, or - for standard input"};
  if ((command & (kCheck | kRun)) != 0) return {"PIPELINE", "Its file"};
  if (command == kCompletions) return {"SHELL", "bash, zsh or fish"};
  return {};
}

}  // namespace windrow
