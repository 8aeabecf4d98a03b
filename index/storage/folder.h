#ifndef TRACEZOOM_INDEX_STORAGE_FOLDER_H_
#define TRACEZOOM_INDEX_STORAGE_FOLDER_H_

#include <string>

#include "index/base/status.h"

namespace tracezoom {

// Removes a folder with all that it holds. Links are not followed. It is no error if there is none.
absl::Status RemoveFolder(const std::string& folder);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_STORAGE_FOLDER_H_
