// The messages of an XSpace, and the names in them that have a meaning.

#ifndef TRACEZOOM_INGEST_FORMATS_XPLANE_SCHEMA_H_
#define TRACEZOOM_INGEST_FORMATS_XPLANE_SCHEMA_H_

#include <cstdint>

#include "index/model/device_rules.h"
#include "ingest/formats/wire/field_cursor.h"

namespace tracezoom {

struct XSpace {
  static constexpr WireTag kPlane = BytesTag(1), kError = BytesTag(2), kWarning = BytesTag(3),
                           kHostname = BytesTag(4);
  static constexpr MessageShape kShape{.repeated = {kPlane, kError, kWarning, kHostname},
                                       .record_leads = {BytesTag(2)}};
};

struct XPlane {
  static constexpr WireTag kId = VarintTag(1), kName = BytesTag(2), kLine = BytesTag(3),
                           kEventMetadata = BytesTag(4), kStatMetadata = BytesTag(5),
                           kStat = BytesTag(6);
  static constexpr MessageShape kShape{.single = {kId, kName},
                                       .repeated = {kLine, kEventMetadata, kStatMetadata, kStat},
                                       .record_leads = {BytesTag(2)}};
};

struct XEvent {
  static constexpr WireTag kMetadataId = VarintTag(1), kOffsetPs = VarintTag(2),
                           kDurationPs = VarintTag(3), kStat = BytesTag(4),
                           kOccurrences = VarintTag(5);
};

struct XLine {
  static constexpr WireTag kId = VarintTag(1), kName = BytesTag(2), kTimestampNs = VarintTag(3),
                           kEvent = BytesTag(4), kDurationPs = VarintTag(9),
                           kDisplayId = VarintTag(10), kDisplayName = BytesTag(11);
  static constexpr MessageShape kShape{
      .single = {kId, kName, kTimestampNs, kDurationPs, kDisplayId, kDisplayName},
      .repeated = {kEvent},
      .record_leads = {XEvent::kOffsetPs}};
};

struct XEventMetadata {
  static constexpr WireTag kName = BytesTag(2), kDisplayName = BytesTag(4), kStat = BytesTag(5);
};

struct XStatMetadata {
  static constexpr WireTag kName = BytesTag(2);
};

struct XStat {
  static constexpr WireTag kMetadataId = VarintTag(1), kDouble = Fixed64Tag(2),
                           kUint = VarintTag(3), kInt = VarintTag(4), kString = BytesTag(5),
                           kBytes = BytesTag(6), kRef = VarintTag(7);

  uint64_t metadata_id = 0;
  WireTag type = kString;  // The tag of its value. A stat with none counts as an empty string.
  uint64_t number = 0;     // For kDouble, its bits.
  absl::string_view text;

  // False if it is damaged.
  bool Parse(absl::string_view bytes) {
    WireReader fields(bytes);
    while (!fields.done()) {
      switch (const WireTag tag = fields.Varint()) {
        case kMetadataId:
          metadata_id = fields.Varint();
          break;
        case kUint:
        case kInt:
        case kRef:
          type = tag;
          number = fields.Varint();
          break;
        case kDouble:
          type = tag;
          number = fields.Fixed64();
          break;
        case kString:
        case kBytes:
          type = tag;
          text = fields.String();
          break;
        default:
          fields.Skip(tag);
      }
    }
    return fields.ok();
  }
};

// What a stat means beyond being an argument.
enum class StatRole : uint8_t {
  kNone,
  // Numbers.
  kFlow,
  kIsAsync,
  kCorrelationId,
  kProducerType,
  kProducerId,
  kConsumerType,
  kConsumerId,
  kIsRoot,
  kStepNumber,
  kGroupId,
  kProgramId,
  kDeviceOrdinal,
  kRunId,
  // Text.
  kStepName,
  kFrameworkOp,
  kOpName,
  kSource,
  kHloModule,
  kHloOp,
  kHloCategory,
  kKernelDetails,
  kCount,
};
StatRole RoleOfStat(absl::string_view name);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_XPLANE_SCHEMA_H_
