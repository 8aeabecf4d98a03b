#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "index/base/fingerprint.h"
#include "index/storage/path.h"
#include "index/storage/storage.h"
#include "query/http/xprof_routes.h"

namespace tracezoom {
namespace {

// No other kind of file is served, in case the folder holds more than the page.
constexpr std::pair<absl::string_view, absl::string_view> kContentTypes[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".wasm", "application/wasm"},
    {".woff2", "font/woff2"},
};

Router::Handler FileHandler(absl::string_view type, std::string bytes) {
  const std::string tag = absl::StrCat("\"", absl::Hex(Fingerprint::Of({bytes}).low), "\"");
  const auto file =
      std::make_shared<const HttpResponse>(HttpResponse{.content_type = std::string(type),
                                                        .body = std::move(bytes),
                                                        .headers = {{"ETag", "W/" + tag}}});
  return [file, tag](const HttpRequest& request) {
    if (!absl::StrContains(request.Header("if-none-match"), tag)) return *file;
    return HttpResponse{.status = 304, .headers = file->headers};
  };
}

absl::StatusOr<std::string> FindPageFolder(const std::string& given) {
  for (const std::string& folder : {given, JoinPath(given, "static")}) {
    const auto holds = [&](const char* name) {
      return StorageFor(folder).Stat(JoinPath(folder, name)).ok();
    };
    if (holds("index.html") && holds("trace_viewer_index.html")) return folder;
  }
  return absl::NotFoundError(absl::StrCat(
      given, " does not hold XProf's page (index.html and trace_viewer_index.html). Give the ",
      "folder that this prints: python3 -c 'import xprof; print(xprof.__path__[0])'"));
}

}  // namespace

absl::Status AddXProfPage(const std::string& folder, Router& router) {
  TZ_ASSIGN_OR_RETURN(const std::string found, FindPageFolder(folder));
  TZ_ASSIGN_OR_RETURN(const std::vector<FileInfo> files, StorageFor(found).List(found));
  const std::string prefix = absl::StrCat(kXProfPrefix, "/");
  Router::Handler page;
  for (const FileInfo& file : files) {
    for (const auto& [extension, type] : kContentTypes) {
      if (file.is_folder || !absl::EndsWith(file.name, extension)) continue;
      TZ_ASSIGN_OR_RETURN(std::string bytes, ReadFile(JoinPath(found, file.name)));
      const Router::Handler handler = FileHandler(type, std::move(bytes));
      router.Get(prefix + file.name, handler);
      if (file.name == "index.html") page = handler;
    }
  }
  if (!page) return absl::NotFoundError(absl::StrCat(found, "/index.html is not a file"));
  // The page puts its tool in the address, which is then asked for on a reload.
  for (const char* path : {"", "trace_viewer", "trace_viewer@", "overview_page"}) {
    router.Get(prefix + path, page);
  }
  router.Get(kXProfPrefix, page);
  router.Get("/", page);
  return absl::OkStatus();
}

}  // namespace tracezoom
