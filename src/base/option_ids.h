// The ids by which code reads an option, or names it in a message. All else about an option is in
// its row of options/options.cpp. Headers of the engine do not include this file, so that a new id
// rebuilds only the code that names options.

#pragma once

#include "base/phrase.h"

namespace windrow::opt {

constexpr Option kAgg{"agg"};
constexpr Option kAllowedLateness{"allowed-lateness"};
constexpr Option kAt{"at"};
constexpr Option kBare{"bare"};
constexpr Option kBy{"by"};
constexpr Option kCheckpoint{"checkpoint"};
constexpr Option kCheckpointEvery{"checkpoint-every"};
constexpr Option kClockField{"clock-field"};
constexpr Option kClosed{"closed"};
constexpr Option kColumns{"columns"};
constexpr Option kCompress{"compress"};
constexpr Option kCumulate{"cumulate"};
constexpr Option kDecimal{"decimal"};
constexpr Option kDedupeBy{"dedupe-by"};
constexpr Option kDelay{"delay"};
constexpr Option kDelimiter{"delimiter"};
constexpr Option kEncoding{"encoding"};
constexpr Option kEndField{"end-field"};
constexpr Option kEscape{"escape"};
constexpr Option kFill{"fill"};
constexpr Option kFillFor{"fill-for"};
constexpr Option kFixed{"fixed"};
constexpr Option kFollow{"follow"};
constexpr Option kFormat{"format"};
constexpr Option kGlobal{"global"};
constexpr Option kGuardFormulas{"guard-formulas"};
constexpr Option kHaving{"having"};
constexpr Option kHeader{"header"};
constexpr Option kHttpAllowAnonymous{"http-allow-anonymous"};
constexpr Option kHttpCert{"http-cert"};
constexpr Option kHttpKey{"http-key"};
constexpr Option kHttpMaxBody{"http-max-body"};
constexpr Option kHttpQueue{"http-queue"};
constexpr Option kHttpTokenFile{"http-token-file"};
constexpr Option kIdle{"idle"};
constexpr Option kInput{"input"};
constexpr Option kInputFormat{"input-format"};
constexpr Option kInputTz{"input-tz"};
constexpr Option kKafkaConfig{"kafka-config"};
constexpr Option kKafkaOption{"kafka-option"};
constexpr Option kKafkaStart{"kafka-start"};
constexpr Option kKafkaStop{"kafka-stop"};
constexpr Option kLate{"late"};
constexpr Option kLateBy{"late-by"};
constexpr Option kLet{"let"};
constexpr Option kListen{"listen"};
constexpr Option kLookup{"lookup"};
constexpr Option kMaxExpressionDepth{"max-expression-depth"};
constexpr Option kMaxField{"max-field"};
constexpr Option kMaxJump{"max-jump"};
constexpr Option kMaxLength{"max-length"};
constexpr Option kMaxMemory{"max-memory"};
constexpr Option kMaxNesting{"max-nesting"};
constexpr Option kMaxRecordSize{"max-record-size"};
constexpr Option kMaxResultsPerRow{"max-results-per-row"};
constexpr Option kMergeTouching{"merge-touching"};
constexpr Option kMetrics{"metrics"};
constexpr Option kNoGuardFormulas{"no-guard-formulas"};
constexpr Option kNoHeader{"no-header"};
constexpr Option kNullPadding{"null-padding"};
constexpr Option kOffset{"offset"};
constexpr Option kOn{"on"};
constexpr Option kOnError{"on-error"};
constexpr Option kOnLate{"on-late"};
constexpr Option kOutput{"output"};
constexpr Option kPanes{"panes"};
constexpr Option kParam{"param"};
constexpr Option kPartial{"partial"};
constexpr Option kPattern{"pattern"};
constexpr Option kPlot{"plot"};
constexpr Option kPrintPipeline{"print-pipeline"};
constexpr Option kPrintSql{"print-sql"};
constexpr Option kProcessingTime{"processing-time"};
constexpr Option kQuote{"quote"};
constexpr Option kRejects{"rejects"};
constexpr Option kRepeatedTime{"repeated-time"};
constexpr Option kRollEvery{"roll-every"};
constexpr Option kRollSize{"roll-size"};
constexpr Option kRows{"rows"};
constexpr Option kRunCommands{"run-commands"};
constexpr Option kSecrets{"secrets"};
constexpr Option kSession{"session"};
constexpr Option kSessionExtent{"session-extent"};
constexpr Option kSessionGapField{"session-gap-field"};
constexpr Option kSkipLines{"skip-lines"};
constexpr Option kSliding{"sliding"};
constexpr Option kSocketDir{"socket-dir"};
constexpr Option kStaleAfter{"stale-after"};
constexpr Option kStartField{"start-field"};
constexpr Option kStats{"stats"};
constexpr Option kThreads{"threads"};
constexpr Option kTime{"time"};
constexpr Option kTimeFormat{"time-format"};
constexpr Option kTimeOutput{"time-output"};
constexpr Option kTop{"top"};
constexpr Option kTrailing{"trailing"};
constexpr Option kTrigger{"trigger"};
constexpr Option kTypes{"types"};
constexpr Option kTz{"tz"};
constexpr Option kUdf{"udf"};
constexpr Option kWarnAfter{"warn-after"};
constexpr Option kWatermarkField{"watermark-field"};
constexpr Option kWeekStart{"week-start"};
constexpr Option kWhere{"where"};
constexpr Option kWindowFrom{"window-from"};
constexpr Option kYear{"year"};

}  // namespace windrow::opt
