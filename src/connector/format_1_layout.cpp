#include "connector/format_1_layout.h"

#include <map>

#include "table/type_rules.h"

namespace windrow {
namespace {

/// The uses of a field that give the same need here had one style in format 1.
Need need_in_format_1(Need need) {
  if (need == Need::kKey) return Need::kVerbatim;
  const bool reads_numbers =
      need == Need::kAny || need == Need::kOrdered || need == Need::kDistinct;
  return reads_numbers ? Need::kNumber : need;
}

Type type_in_format_1(const ColumnStyle& style, Need need, const std::optional<Type>& stated) {
  const bool keeps_text = need == Need::kVerbatim || need == Need::kKey;
  if (stated && (keeps_text || !stated->is(TypeId::kText))) return type_for_use(*stated, need);
  const bool holds_numbers = style.content == ColumnStyle::Content::kNumbers;
  if (!keeps_text && !holds_numbers) return type_for_use(Type::text(), need);
  return need == Need::kOrdered ? Type::number() : type_for_use(Type::mixed(), need);
}

}  // namespace

void upgrade_format_1(InputLayout& layout, std::span<const FieldRequest> requests,
                      std::span<const std::optional<Type>> stated) {
  const std::vector<ColumnStyle> old = std::exchange(layout.styles.value(), {});
  std::map<std::pair<FieldPath, Need>, size_t> places;
  for (size_t i = 0; i < requests.size(); ++i) {
    const auto& [path, need] = requests[i];
    const size_t place =
        places.try_emplace({path, need_in_format_1(need)}, places.size()).first->second;
    Loader::require(place < old.size());
    layout.styles->push_back(old[place]);
    layout.types.push_back(type_in_format_1(old[place], need, stated[i]));
  }
  Loader::require(places.size() == old.size());
  layout.began_in_format_1 = true;
}

}  // namespace windrow
