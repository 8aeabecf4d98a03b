#include "query/analysis/stats/grouping.h"

#include <cmath>

#include "absl/strings/strip.h"
#include "query/base/choice.h"

namespace tracezoom {
namespace {

bool IsFiniteNumber(const Arg::Value& value) {
  if (const double* real = std::get_if<double>(&value)) return std::isfinite(*real);
  return std::holds_alternative<int64_t>(value) || std::holds_alternative<uint64_t>(value);
}

std::string TrackText(const GroupTitle& title) {
  return title.track ? absl::StrCat(static_cast<uint64_t>(*title.track)) : "";
}

}  // namespace

constexpr auto NamesOf(Grouping::By) {
  return std::array{
      "name", "category", "host",         "track",  "launcher", "arg:KEY", "launcher_arg:KEY",
      "step", "module",   "module_class", "source", "frame",    "scope"};
}

absl::StatusOr<Grouping> Grouping::Parse(absl::string_view parameter, absl::string_view text) {
  for (const By by : {By::kArg, By::kLauncherArg}) {
    absl::string_view key = text;
    if (absl::ConsumePrefix(&key, absl::StripSuffix(NameOf(by), "KEY")) && !key.empty()) {
      return Grouping{by, std::string(key)};
    }
  }
  const absl::StatusOr<By> by = ParseChoice<By>(text);
  TZ_RETURN_IF_ERROR(InContext(parameter, by.status()));
  return Grouping{*by};
}

std::string Grouping::ToString() const {
  absl::string_view name = NameOf(by);
  return absl::ConsumeSuffix(&name, "KEY") ? absl::StrCat(name, arg_key) : std::string(name);
}

GroupSum NewGroup(SliceKind kind, const GroupTitle& title, const GroupTitle& then,
                  const RunSlice& member, const GroupMarks& marks) {
  GroupSum sum{.key = Fingerprint::Of(
                   {NameOf(kind), TrackText(title), title.text, TrackText(then), then.text}),
               .kind = kind,
               .member = member,
               .marks = marks};
  std::copy_n(title.text.begin(), std::min(title.text.size(), sum.initials.size()),
              sum.initials.begin());
  return sum;
}

std::optional<OriginKey> Grouping::origin_key() const {
  constexpr std::pair<By, OriginKey> kKeys[] = {{By::kLauncher, OriginKey::kLauncher},
                                                {By::kModule, OriginKey::kModule},
                                                {By::kModuleClass, OriginKey::kModuleClass},
                                                {By::kSource, OriginKey::kSource},
                                                {By::kFrame, OriginKey::kFrame},
                                                {By::kScope, OriginKey::kScope}};
  for (const auto& [grouping, key] : kKeys) {
    if (grouping == by) return key;
  }
  return std::nullopt;
}

Grouper::Grouper(const Grouping& grouping, const Piece& piece)
    : grouping_(grouping),
      labels_(piece.index->for_scans()),
      arg_(piece.index->for_scans(), grouping.arg_key) {
  if (origin_key_) origins_.emplace(piece.index->for_scans());
}

GroupMark Grouper::MarkOf(const SliceContext& context, size_t place) const {
  if (grouping_.by == Grouping::By::kStep && context.step != nullptr)
    return {true, context.step->label, context.step->occurrence};
  if (context.row == nullptr || !grouping_.follows_chain()) return {};
  const Paths& paths = context.segment->paths;
  if (origin_key_) {
    const std::optional<LabelId> label = OriginLabel(*origin_key_, paths, context.row->path);
    return {label.has_value(), label.value_or(LabelId{})};
  }
  const FrameNumber frame = paths.OriginOf(context.row->path).with_arg[place];
  if (frame == 0) return {};
  const Slice& slice = context.segment->slices[frame].slice;
  return {true, slice.label, static_cast<uint64_t>(slice.ordinal)};
}

absl::StatusOr<uint64_t> Grouper::CodeBeyondLabel(const SliceRow& row, const Slice& slice,
                                                  const GroupMark& mark) {
  using By = Grouping::By;
  const By by = grouping_.by;
  if (by == By::kHost) return 0;
  if (by == By::kTrack) return row.stored->number();
  if (by == By::kArg || (by == By::kLauncherArg && mark.is_found)) {
    TZ_ASSIGN_OR_RETURN(const ArgColumnReader::Found arg,
                        arg_.Read(by == By::kArg ? slice : mark.slice()));
    return arg.id;
  }
  if (origins_) {
    TZ_ASSIGN_OR_RETURN(const absl::string_view own,
                        origins_->OwnName(*origin_key_, row.track(), slice));
    // The top bit keeps these apart from labels.
    if (!own.empty()) return Fingerprint::Of({own}).low | uint64_t{1} << 63;
  }
  return mark.is_found ? (mark.number << 32 | static_cast<uint64_t>(mark.label)) + 1 : 0;
}

absl::StatusOr<GroupTitle> Grouper::TitleOf(const RunSlice& slice, const GroupMark& mark) {
  using By = Grouping::By;
  switch (grouping_.by) {
    case By::kName:
      return LabelPart(slice.placed.slice.label, &LabelText::name);
    case By::kCategory:
      return LabelPart(slice.placed.slice.label, &LabelText::category);
    case By::kHost:
      return GroupTitle{slice.piece->host->name};
    case By::kTrack:
      return GroupTitle{
          .text = absl::StrCat(slice.piece->host->name, " / ", slice.track().process_name(), " / ",
                               slice.track().name()),
          .track = slice.track().id};
    case By::kArg:
      return ArgTitle(slice.placed.slice);
    case By::kLauncherArg:
      return mark.is_found ? ArgTitle(mark.slice()) : GroupTitle();
    case By::kStep: {
      TZ_ASSIGN_OR_RETURN(GroupTitle title,
                          mark.is_found ? LabelPart(mark.label, &LabelText::name) : GroupTitle());
      if (mark.number > 0) absl::StrAppend(&title.text, " (", mark.number + 1, ")");
      return title;
    }
    default: {
      TZ_ASSIGN_OR_RETURN(const absl::string_view name,
                          origins_->Name(*origin_key_, slice.track(), slice.placed.slice,
                                         mark.is_found ? std::optional(mark.label) : std::nullopt));
      return GroupTitle{std::string(name)};
    }
  }
}

absl::StatusOr<GroupTitle> Grouper::LabelPart(LabelId label, absl::string_view LabelText::* part) {
  TZ_ASSIGN_OR_RETURN(const LabelText text, labels_.Read(label));
  return GroupTitle{std::string(text.*part)};
}

absl::StatusOr<GroupTitle> Grouper::ArgTitle(const Slice& slice) {
  TZ_ASSIGN_OR_RETURN(const ArgColumnReader::Found arg, arg_.Read(slice));
  if (arg.value == nullptr) return GroupTitle();
  return GroupTitle{ArgText(*arg.value), IsFiniteNumber(*arg.value)};
}

}  // namespace tracezoom
