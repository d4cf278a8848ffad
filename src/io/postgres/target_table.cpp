#include "io/postgres/target_table.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/saved.h"
#include "base/text.h"

namespace windrow {
namespace {

constexpr std::string_view kNotes = "windrow_outputs";
/// The comment of a table that windrow made, and to which it may therefore add columns.
constexpr std::string_view kOwnTable = "Made by windrow";

/// A smaller batch is not worth the attempt at a plain insert.
constexpr size_t kBulkBytes = size_t{1} << 20;

std::string_view sql_name(PostgresType type) {
  constexpr std::string_view kNames[] = {
      "text", "boolean", "bigint",    "double precision", "numeric",  "text", "bytea",
      "date", "time",    "timestamp", "timestamptz",      "interval", "jsonb"};
  return kNames[static_cast<size_t>(type)];
}

/// The staging table's columns have the names of the results, so that errors name them. This one
/// numbers the rows.
constexpr std::string_view kPosition = R"("windrow position")";

std::string listed(const std::vector<std::string>& items, std::string_view between = ", ") {
  return fmt::to_string(fmt::join(items, between));
}

std::string sender_text(uint64_t sender) { return fmt::format("{:016x}", sender); }

}  // namespace

TargetTable::TargetTable(PostgresAddress address, const Remote& remote, bool has_checkpoints)
    : address_(std::move(address)),
      name_(remote.name),
      has_checkpoints_(has_checkpoints),
      server_(address_, remote) {}

void TargetTable::transact(const std::function<void()>& work) {
  try {
    server_.transact([&] {
      // This also waits for a transaction whose answer was lost, and which may yet commit.
      server_.run("SELECT pg_advisory_xact_lock(hashtext('windrow'), hashtext($1))",
                  {address_.table});
      work();
    });
  } catch (const PostgresRefusal& refusal) {
    const std::string& code = refusal.sqlstate;
    throw RunError("{}; {}", refusal.message(),
                   code == "42P10"   ? "give the table a unique index on the key, or name its own "
                                       "key with &key=COLUMNS"
                   : code == "54011" ? "write fewer columns, or group by fewer"
                   : code == "42501" ? "grant that to the job's user"
                   : code.starts_with("22") || code.starts_with("23")
                       ? "change the table so that it takes such rows, and run the job again"
                       : "check the table and the address");
  }
}

std::string TargetTable::qualified(std::string_view table) const {
  return (address_.schema.empty() ? "" : server_.identifier(address_.schema) + ".") +
         server_.identifier(table);
}

/// Unlike `to_regclass`, a query of the catalogue sees what was committed while the lock was
/// awaited.
bool TargetTable::exists(std::string_view table) {
  return !server_
              .run(
                  "SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "
                  "WHERE relname = $2 AND (nspname = $1 OR $1 = '' AND "
                  "nspname = ANY (current_schemas(false)))",
                  {address_.schema, std::string(table)})
              .empty();
}

BatchId TargetTable::noted_batch(uint64_t sender) {
  const auto rows =
      server_.run(fmt::format("SELECT batch, digest FROM {} WHERE sender = $1 AND target = $2",
                              qualified(kNotes)),
                  {sender_text(sender), address_.table});
  if (rows.empty()) return {};
  return {number_in<uint64_t>(rows[0][0]).value_or(0),
          number_in<uint64_t>(rows[0][1], 16).value_or(0)};
}

BatchId TargetTable::last_delivered(uint64_t sender) {
  BatchId last;
  transact([&] {
    last = exists(kNotes) ? noted_batch(sender) : BatchId();
    if (last.number == 0 || exists(address_.table)) return;
    throw RunError(
        "{} is gone, and had results of this job; put it back, or start afresh with an empty "
        "checkpoint folder",
        name_);
  });
  return last;
}

void TargetTable::forget(uint64_t sender) {
  if (has_checkpoints_ || !has_note_) return;
  transact([&] {
    server_.run(fmt::format("DELETE FROM {} WHERE sender = $1", qualified(kNotes)),
                {sender_text(sender)});
  });
}

std::string TargetTable::header_of(const PostgresLayout& layout) {
  const std::string bytes = saved(layout);
  return fmt::format("{}\n{}", bytes.size(), bytes);
}

void TargetTable::expect(const PostgresLayout& layout) {
  transact([&] { prepare(layout); });
  has_table_ = true;
}

void TargetTable::deliver(const OutboxBatch& batch) {
  const size_t line_end = batch.bytes.find('\n');
  const size_t size = number_in<size_t>(batch.bytes.substr(0, line_end)).value();
  const std::string_view rest = batch.bytes.substr(line_end + 1);
  PostgresLayout layout;
  Loader{just_saved(rest.substr(0, size))}(layout);
  transact([&] {
    prepare(layout);
    if (needs_notes(layout)) {
      const BatchId noted = noted_batch(batch.sender);
      if (noted == batch.id) return;
      if (noted != batch.previous) {
        throw RunError(
            "{} does not hold what this run last sent, so another copy of the job writes to it, or "
            "the database was restored; run only one copy, from the newest checkpoint",
            name_);
      }
      server_.run(fmt::format("INSERT INTO {} VALUES ($1, $2, $3, $4, now()) "
                              "ON CONFLICT (sender, target) DO UPDATE SET batch = $3, digest = $4, "
                              "written_at = now()",
                              qualified(kNotes)),
                  {sender_text(batch.sender), address_.table, std::to_string(batch.id.number),
                   fmt::format("{:016x}", batch.id.digest)});
      has_note_ = true;
    }
    server_.copy(statements_.copy, rest.substr(size));
    const bool has_deleted = run_deletion(statements_.old_rows);
    const bool is_bulk = batch.bytes.size() >= kBulkBytes && !layout.key.empty();
    if (has_deleted || !is_bulk || !try_plain_insert()) server_.run(statements_.insert);
    run_deletion(statements_.merged_sessions);
  });
  has_table_ = true;
}

/// Where all keys are new, this takes 0.6 of the server's time for an upsert.
bool TargetTable::try_plain_insert() {
  if (has_met_old_key_) return false;
  server_.run("SAVEPOINT staged");
  try {
    server_.run(statements_.plain_insert);
    return true;
  } catch (const PostgresRefusal& refusal) {
    constexpr std::string_view kUniqueViolation = "23505";
    if (refusal.sqlstate != kUniqueViolation) throw;
  }
  server_.run("ROLLBACK TO SAVEPOINT staged");
  has_met_old_key_ = true;
  return false;
}

void TargetTable::prepare(const PostgresLayout& layout) {
  std::string bytes = saved(layout);
  if (statements_.session == server_.session() && statements_.layout == bytes) return;
  if (!has_table_ && !exists(address_.table)) create(layout);
  if (needs_notes(layout) && !exists(kNotes)) {
    // Jobs with different tables may come here at once.
    server_.run("SELECT pg_advisory_xact_lock(hashtext('windrow'), 0)");
    server_.run(fmt::format(
        "CREATE TABLE IF NOT EXISTS {} (sender text, target text, batch bigint NOT NULL, "
        "digest text NOT NULL, written_at timestamptz NOT NULL, PRIMARY KEY (sender, target))",
        qualified(kNotes)));
  }
  const std::vector<std::string> stored = match_columns(layout);

  // The staging table has the types of the table, which may not be those that windrow would choose.
  std::vector<std::string> staged;
  for (size_t at = 0; at < stored.size(); ++at) {
    const PostgresLayout::Column& column = layout.columns[at];
    staged.push_back(fmt::format(
        "{} AS {}",
        stored[at].empty() ? fmt::format("NULL::{}", sql_name(column.type)) : stored[at],
        server_.identifier(column.name)));
  }
  server_.run("SET work_mem = '32MB'");
  server_.run("DROP TABLE IF EXISTS pg_temp.windrow_staging");
  server_.run(fmt::format(
      "CREATE TEMP TABLE windrow_staging ON COMMIT DELETE ROWS AS SELECT {} FROM {} WITH NO DATA",
      listed(staged), qualified(address_.table)));
  if (!layout.key.empty()) {
    server_.run(
        fmt::format("ALTER TABLE pg_temp.windrow_staging ADD {} bigint GENERATED ALWAYS AS "
                    "IDENTITY (CACHE 10000)",
                    kPosition));
  }
  statements_ = statements_for(layout, stored);
  // Planning it shows a missing index or privilege before any result is computed.
  server_.run("EXPLAIN " + statements_.insert);
  statements_.layout = std::move(bytes);
  statements_.session = server_.session();
}

void TargetTable::create(const PostgresLayout& layout) {
  std::vector<std::string> parts;
  std::vector<std::string> key;
  for (size_t at = 0; at < layout.columns.size(); ++at) {
    const auto& [name, type] = layout.columns[at];
    if (at != layout.retraction && type != PostgresType::kUnknown)
      parts.push_back(fmt::format("{} {}", server_.identifier(name), sql_name(type)));
  }
  for (const size_t at : layout.key) key.push_back(server_.identifier(layout.columns[at].name));
  // A primary key could hold no null.
  if (!key.empty()) parts.push_back(fmt::format("UNIQUE ({})", listed(key)));
  server_.run(fmt::format("CREATE TABLE {} ({})", qualified(address_.table), listed(parts)));
  server_.run(fmt::format("COMMENT ON TABLE {} IS '{}'", qualified(address_.table), kOwnTable));
}

std::vector<std::string> TargetTable::match_columns(const PostgresLayout& layout) {
  const std::string table = qualified(address_.table);
  std::vector<std::string> known;
  for (auto& row : server_.run("SELECT attname FROM pg_attribute WHERE attrelid = $1::regclass "
                               "AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
                               {table})) {
    known.push_back(std::move(row[0]));
  }
  const bool is_own =
      server_.run("SELECT obj_description($1::regclass, 'pg_class')", {table})[0][0] == kOwnTable;

  std::vector<std::string> stored(layout.columns.size());
  for (size_t at = 0; at < stored.size(); ++at) {
    if (at == layout.retraction) continue;
    const auto& [name, type] = layout.columns[at];
    // PostgreSQL puts a name that was written without quotes in lower case.
    const std::string folded = ascii_lower(name);
    const bool is_folded =
        std::ranges::count(known, name) == 0 && std::ranges::count(known, folded) > 0 &&
        std::ranges::count(layout.columns, folded, &PostgresLayout::Column::name) == 0;
    const bool is_known = is_folded || std::ranges::count(known, name) > 0;
    if (!is_known && type == PostgresType::kUnknown) continue;
    stored[at] = server_.identifier(is_folded ? folded : name);
    if (is_known) continue;
    const std::string addition =
        fmt::format("ALTER TABLE {} ADD {} {}", table, stored[at], sql_name(type));
    if (!is_own) {
      throw RunError("{} has no column {}; rename the result, or add the column with {}", name_,
                     quote(name), printable(addition));
    }
    server_.run(addition);
  }
  return stored;
}

TargetTable::Statements TargetTable::statements_for(const PostgresLayout& layout,
                                                    const std::vector<std::string>& stored) {
  const std::string table = qualified(address_.table);
  std::vector<std::string> staged;
  std::vector<std::string> targets;
  std::vector<std::string> values;
  std::vector<std::string> updates;
  for (size_t at = 0; at < stored.size(); ++at) {
    staged.push_back(server_.identifier(layout.columns[at].name));
    if (stored[at].empty()) continue;
    targets.push_back(stored[at]);
    values.push_back(staged[at]);
    if (std::ranges::count(layout.key, at) == 0)
      updates.push_back(fmt::format("{0} = excluded.{0}", stored[at]));
  }
  Statements out{.copy =
                     fmt::format("COPY pg_temp.windrow_staging ({}) FROM STDIN", listed(staged))};
  const std::string insert =
      fmt::format("INSERT INTO {} ({}) SELECT {} FROM", table, listed(targets), listed(values));
  out.insert = out.plain_insert = insert + " pg_temp.windrow_staging";
  if (layout.key.empty()) return out;

  std::vector<std::string> key;
  std::vector<std::string> staged_key;
  for (const size_t at : layout.key) {
    out.old_rows.key.emplace_back(stored[at], staged[at]);
    key.push_back(stored[at]);
    staged_key.push_back(staged[at]);
  }
  // Only the last change of each key counts.
  const std::string last = fmt::format(
      "(SELECT DISTINCT ON ({0}) * FROM pg_temp.windrow_staging ORDER BY {0}, {1} DESC) s",
      listed(staged_key), kPosition);
  const std::string retracts = layout.retraction ? "s." + staged[*layout.retraction] : "false";
  out.insert =
      fmt::format("{} {} WHERE NOT {} ON CONFLICT ({}) DO {}", insert, last, retracts, listed(key),
                  updates.empty() ? "NOTHING" : "UPDATE SET " + listed(updates));

  // A unique index takes no two nulls for equal, so a key with a null is deleted and added again.
  out.old_rows.condition =
      fmt::format("({} OR s.{} IS NULL)", retracts, listed(staged_key, " IS NULL OR s."));
  out.old_rows.statement =
      fmt::format("DELETE FROM {} t USING {} WHERE {}", table, last, out.old_rows.condition);
  if (!layout.sessions_grow) return out;
  const size_t start = key.size() - 2;
  out.merged_sessions = {
      "true",
      fmt::format("DELETE FROM {0} t USING pg_temp.windrow_staging s WHERE t.{1} >= s.{3} AND "
                  "t.{1} < s.{4} AND t.{2} <= s.{4} AND (t.{1}, t.{2}) <> (s.{3}, s.{4})",
                  table, key[start], key[start + 1], staged_key[start], staged_key[start + 1]),
      {out.old_rows.key.begin(), out.old_rows.key.end() - 2}};
  return out;
}

/// An index cannot serve IS NOT DISTINCT FROM, so there is a statement for each pattern of nulls.
bool TargetTable::run_deletion(const Deletion& deletion) {
  if (deletion.statement.empty()) return false;
  std::string pattern = "''";
  for (const auto& [stored, staged] : deletion.key)
    pattern += fmt::format(" || ({} IS NULL)::int", staged);
  const auto patterns = server_.run(fmt::format(
      "SELECT DISTINCT {} FROM pg_temp.windrow_staging s WHERE {}", pattern, deletion.condition));
  for (const auto& row : patterns) {
    std::string statement = deletion.statement;
    for (size_t at = 0; at < deletion.key.size(); ++at) {
      const auto& [stored, staged] = deletion.key[at];
      statement += row[0][at] == '1'
                       ? fmt::format(" AND t.{} IS NULL AND s.{} IS NULL", stored, staged)
                       : fmt::format(" AND t.{} = s.{}", stored, staged);
    }
    server_.run(statement);
  }
  return !patterns.empty();
}

}  // namespace windrow
