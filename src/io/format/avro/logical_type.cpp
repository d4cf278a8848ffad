#include "io/format/avro/schema.h"
#include "table/nested_type.h"
#include "table/type_rules.h"

namespace windrow::avro {
namespace {

/// The type of a union's values. Records are merged, so that each field of any is a column.
Type either_type(Type first, const Type& second) {
  if (!first.is(TypeId::kStruct) || !second.is(TypeId::kStruct)) return common_type(first, second);
  const NameIndex known(first.member_names);
  for (size_t i = 0; i < second.children.size(); ++i) {
    if (const auto same = known.find_exact(second.member_names[i])) {
      first.children[*same] = either_type(std::move(first.children[*same]), second.children[i]);
    } else {
      first.member_names.push_back(second.member_names[i]);
      first.children.push_back(second.children[i]);
    }
  }
  return first;
}

class TypeFinder {
 public:
  Type type_of(const Node& node) {
    switch (node.logical) {
      using enum Node::Logical;
      case kDecimal: return Type::decimal(node.precision, node.scale);
      case kUuid:
      case kDuration: return Type::text();
      case kDate: return Type::date();
      case kTimeOfDay: return Type::time_of_day(node.unit);
      case kTimestamp: return Type::timestamp(node.unit, "UTC");
      case kLocalTimestamp: return Type::timestamp(node.unit, std::nullopt);
      case kNone: break;
    }
    switch (node.id) {
      using enum Node::Id;
      case kNull: return Type::null();
      case kBoolean: return Type::boolean();
      case kInt: return Type::integer(32);
      case kLong: return Type::integer();
      case kFloat: return Type::floating(32);
      case kDouble: return Type::floating();
      case kBytes:
      case kFixed: return Type::binary();
      case kString:
      case kEnum: return Type::text();
      case kConstant: return type_of(*node.children[0]);
      default: return nested_type(node);
    }
  }

 private:
  Type nested_type(const Node& node) {
    if (!expansion_.enter(&node, node.children.size()))
      return node.id == Node::Id::kUnion ? Type::mixed() : Type::json();
    std::vector<Type> children;
    for (const Node* child : node.children) children.push_back(type_of(*child));
    expansion_.leave();
    if (node.id == Node::Id::kArray) return Type::list(std::move(children[0]));
    if (node.id == Node::Id::kMap) return Type::map(Type::text(), std::move(children[0]));
    if (node.id == Node::Id::kRecord)
      return Type::structure(node.names.names(), std::move(children));
    Type any = Type::null();
    for (const Type& branch : children) any = either_type(std::move(any), branch);
    return any;
  }

  TypeExpansion expansion_;
};

}  // namespace

Type logical_type(const Node& node) { return TypeFinder().type_of(node); }

}  // namespace windrow::avro
