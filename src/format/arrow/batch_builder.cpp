#include "format/arrow/batch_builder.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_decimal.h>
#include <arrow/array/builder_nested.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/record_batch.h>
#include <arrow/util/decimal.h>

#include <utility>

#include "format/arrow/failure.h"
#include "table/value_text.h"

namespace windrow {

struct BatchBuilder::Appender {
  Appender(arrow::ArrayBuilder& target, const TimeStyle& style)
      : builder(&target), type(target.type()->id()), times(style) {
    if (type == arrow::Type::LIST) {
      items = std::make_unique<Appender>(*as<arrow::ListBuilder>().value_builder(), style);
    } else if (type == arrow::Type::TIMESTAMP) {
      const auto unit = static_cast<const arrow::TimestampType&>(*target.type()).unit();
      time_unit = unit == arrow::TimeUnit::MICRO ? kMicrosecond : 1;
    } else {
      time_unit = style.epoch_unit.value_or(1);
    }
  }

  template <class Builder>
  Builder& as() {
    return static_cast<Builder&>(*builder);
  }

  arrow::Status append(const Value& value) {
    if (value.is_null()) return builder->AppendNull();
    switch (type) {
      case arrow::Type::BOOL: return as<arrow::BooleanBuilder>().Append(value.as_bool());
      case arrow::Type::DOUBLE: return as<arrow::DoubleBuilder>().Append(value.as_number());
      case arrow::Type::INT64:
        return as<arrow::Int64Builder>().Append(
            value.kind() == Kind::kTime ? value.as_time() / time_unit : value.as_int());
      case arrow::Type::TIMESTAMP:
        return as<arrow::TimestampBuilder>().Append(value.as_time() / time_unit);
      case arrow::Type::DECIMAL128:
        return as<arrow::Decimal128Builder>().Append(arrow::Decimal128(value.as_time()));
      case arrow::Type::LIST:
        ARROW_RETURN_NOT_OK(as<arrow::ListBuilder>().Append());
        for (const Value& item : value.as_list()) ARROW_RETURN_NOT_OK(items->append(item));
        return arrow::Status::OK();
      default:
        if (value.kind() == Kind::kText) return as<arrow::BinaryBuilder>().Append(value.as_text());
        text.clear();
        append_text(text, value, times);
        return as<arrow::BinaryBuilder>().Append(text);
    }
  }

  arrow::ArrayBuilder* builder;
  arrow::Type::type type;
  Nanos time_unit = 1;
  std::unique_ptr<Appender> items;
  TimeWriter times;
  std::string text;
};

BatchBuilder::BatchBuilder(std::shared_ptr<arrow::Schema> schema, const TimeStyle& times)
    : schema_(std::move(schema)) {
  for (const auto& field : schema_->fields()) {
    builders_.push_back(checked(arrow::MakeBuilder(field->type(), arrow::system_memory_pool())));
    appenders_.emplace_back(*builders_.back(), times);
  }
}

BatchBuilder::~BatchBuilder() = default;

void BatchBuilder::add(std::span<const Value> row) {
  for (size_t column = 0; column < row.size(); ++column) {
    check(appenders_[column].append(row[column]));
  }
  ++rows_;
}

std::shared_ptr<arrow::RecordBatch> BatchBuilder::take() {
  arrow::ArrayVector columns;
  for (const auto& builder : builders_) columns.push_back(checked(builder->Finish()));
  return arrow::RecordBatch::Make(schema_, std::exchange(rows_, 0), std::move(columns));
}

}  // namespace windrow
