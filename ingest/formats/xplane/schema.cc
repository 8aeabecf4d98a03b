#include "ingest/formats/xplane/schema.h"

#include <utility>

namespace tracezoom {
namespace {

constexpr std::pair<absl::string_view, StatRole> kStatRoles[] = {
    {"flow", StatRole::kFlow},
    {"_a", StatRole::kIsAsync},
    {"correlation_id", StatRole::kCorrelationId},
    {"_pt", StatRole::kProducerType},
    {"_p", StatRole::kProducerId},
    {"_ct", StatRole::kConsumerType},
    {"_c", StatRole::kConsumerId},
    {"_r", StatRole::kIsRoot},
    {"step_num", StatRole::kStepNumber},
    {"group_id", StatRole::kGroupId},
    {"program_id", StatRole::kProgramId},
    {"device_ordinal", StatRole::kDeviceOrdinal},
    {"run_id", StatRole::kRunId},
    {"step_name", StatRole::kStepName},
    {"tf_op", StatRole::kFrameworkOp},
    {"name", StatRole::kOpName},
    {"source", StatRole::kSource},
    {"hlo_module", StatRole::kHloModule},
    {"hlo_op", StatRole::kHloOp},
    {"hlo_category", StatRole::kHloCategory},
    {"kernel_details", StatRole::kKernelDetails},
};

}  // namespace

StatRole RoleOfStat(absl::string_view name) {
  for (const auto& [known, role] : kStatRoles) {
    if (name == known) return role;
  }
  return StatRole::kNone;
}

}  // namespace tracezoom
