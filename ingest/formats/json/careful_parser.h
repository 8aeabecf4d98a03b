#ifndef TRACEZOOM_INGEST_FORMATS_JSON_CAREFUL_PARSER_H_
#define TRACEZOOM_INGEST_FORMATS_JSON_CAREFUL_PARSER_H_

#include <deque>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "index/model/diagnostics.h"
#include "ingest/formats/json/cursor.h"
#include "ingest/formats/json/raw_event.h"

namespace tracezoom {

// Parses JSON a byte at a time, and mends the faults that profilers are known to write. A function
// that gives false leaves the cursor at the fault. The text of results lives until Reset(), and no
// longer than the cursor's text. Not thread-safe.
class CarefulParser {
 public:
  // Repairs of one kind.
  struct Repair {
    const Finding* finding;
    const char* first;
    uint64_t count;
  };

  enum class Quotes : uint8_t {
    kEscaped,  // A quote ends its string unless it is escaped.
    kGuessed,  // It does so if what comes next could follow a value.
  };

  // Forgets results and repairs.
  void Reset(Quotes quotes = Quotes::kEscaped) {
    quotes_ = quotes;
    texts_used_ = 0;
    repairs_.clear();
    last_repair_ = nullptr;
    too_deep_ = false;
  }

  // `in` is at a brace. If it fails, `event` holds the fields before the fault.
  bool ReadEvent(JsonCursor& in, RawEvent& event);
  // Reads the value of an object's member.
  bool ReadValue(JsonCursor& in, RawValue& value) { return ReadValue(in, Parent::kObject, value); }
  // `in` is at a quote.
  bool ReadKey(JsonCursor& in, absl::string_view& key);
  // The members of a value that is_container(), and none of any other.
  std::vector<RawMember> MembersOf(const RawValue& value);
  // `in` is at a brace. Calls `use` with the braces of objects from there on in that value which
  // are certainly no events: ReadEvent() would fail at them, or find no phase.
  void ForEachNonEvent(JsonCursor in,
                       absl::FunctionRef<void(const char* brace, bool is_closed)> use) {
    Survey(in, Parent::kObject, 0, use);
  }

  const std::vector<Repair>& repairs() const { return repairs_; }
  // Whether a failure was for passing kMaxArgDepth.
  bool too_deep() const { return too_deep_; }

 private:
  // What holds a value. A key has none.
  enum class Parent : uint8_t { kNone, kEvent, kObject, kArray };

  // Calls `read(key, parent)` with `in` at each value of the object or array that `in` is at.
  template <typename Read>
  bool ForEachMember(JsonCursor& in, Read read);
  bool ReadMembers(JsonCursor& in, std::vector<RawMember>& members);
  bool ReadValue(JsonCursor& in, Parent parent, RawValue& value);
  bool CopyValue(JsonCursor& in, Parent parent, int depth, std::string& out);
  bool Survey(JsonCursor& in, Parent parent, int depth,
              absl::FunctionRef<void(const char*, bool)> use);
  void CopyString(absl::string_view written, absl::string_view text, std::string& out) const;

  // These are in careful_scalars.cc.
  bool ReadString(JsonCursor& in, Parent parent, absl::string_view& text);
  bool ReadGuessedString(JsonCursor& in, Parent parent, absl::string_view& text);
  static bool CanFollowValue(JsonCursor in, Parent parent);
  absl::string_view Decode(absl::string_view written);
  bool ReadWord(JsonCursor& in, Parent parent, RawValue& value);
  RawValue MendWord(absl::string_view word);

  std::string& NewText();
  void Mended(const Finding& finding, const char* position);

  Quotes quotes_ = Quotes::kEscaped;
  std::deque<std::string> texts_;  // Kept from one event to the next for their capacity.
  size_t texts_used_ = 0;
  std::vector<Repair> repairs_;
  const char* last_repair_ = nullptr;
  absl::string_view last_key_;  // As it was written.
  bool too_deep_ = false;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_JSON_CAREFUL_PARSER_H_
