#pragma once

#include <initializer_list>

#include "front/sql/table_definition.h"

namespace windrow::sql {

/// The WITH clause of a table. It notes the keys that a connector asks for, so that any other can
/// be refused. All errors point at the option, and show no other part of the script, which may hold
/// a password.
class TableOptions {
 public:
  using Property = TableDefinition::Property;
  using Keys = std::initializer_list<std::string_view>;

  /// Keys of Flink's legacy connectors, and those of `value.` formats, get their plain names.
  explicit TableOptions(const TableDefinition& table);
  /// These keep their keys. `place` is what an error about a missing option points at.
  TableOptions(Place place, std::vector<Property> properties)
      : place_(std::move(place)), properties_(std::move(properties)) {}

  const std::vector<Property>& all() const { return properties_; }

  /// Returns null if the option is not given.
  const Property* find(std::string_view key);
  const Property& require(std::string_view key, std::string_view example);

  /// The option's value in lower case, which must be one of `words`. The first is the default.
  std::string choice(std::string_view key, Keys words);
  bool is_on(std::string_view key) { return choice(key, {"false", "true"}) == "true"; }
  /// Reads a duration such as `30 min`, and gives it as the command line spells it. Zero is unset.
  std::optional<std::string> duration(std::string_view key);

  /// The table's connector and format, which must be given, and must go together.
  std::string connector();
  std::string format();

  /// Accepts options that change no result. A key that ends in a dot stands for all below it.
  void ignore(Keys keys);
  /// Refuses the option if it is given with any value but `harmless`.
  void refuse_unless(std::string_view key, std::optional<std::string_view> harmless,
                     std::string_view cure);
  /// Refuses the first option that was neither asked for nor ignored.
  void refuse_the_rest() const;

  [[noreturn]] static void refuse(const Property& property, const Phrase& message);

 private:
  Place place_;
  std::vector<Property> properties_;
  std::vector<std::string> known_;
};

/// The path in an address such as `file:///data`, or nothing if it names no local file.
std::optional<std::string> local_path(std::string address);

}  // namespace windrow::sql
