#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "bench/replay/report.h"
#include "index/base/text.h"

namespace tracezoom {
namespace {

constexpr int kWidth = 760;
constexpr int kHeight = 460;
constexpr double kLeft = 80;
constexpr double kRight = 730;
constexpr double kTop = 84;
constexpr double kBottom = 370;

struct Percentile {
  const char* name;
  double (api::BenchFigures::*milliseconds)() const;
  const char* dashes;
};
constexpr std::array<Percentile, 2> kPercentiles = {
    {{"p50", &api::BenchFigures::p50_ms, "none"}, {"p99", &api::BenchFigures::p99_ms, "6 4"}}};
// By pass. Colour-blind eyes tell these apart too.
constexpr std::array<const char*, 2> kColours = {"#0072b2", "#d55e00"};

std::string Escaped(absl::string_view text) {
  std::string valid = ToValidUtf8(text);
  std::ranges::replace_if(valid, [](unsigned char c) { return c < ' '; }, ' ');  // XML has none.
  return absl::StrReplaceAll(valid, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

class Plot {
 public:
  explicit Plot(const api::BenchReport& report) : report_(report) {
    double least = HUGE_VAL;
    double most = 0;
    for (const api::BenchPass& pass : report.passes()) {
      zooms_ = std::max(zooms_, pass.zooms_size());
      for (const api::BenchFigures& zoom : pass.zooms()) {
        if (zoom.p50_ms() > 0) least = std::min(least, zoom.p50_ms());
        most = std::max(most, zoom.p99_ms());
      }
    }
    if (least > most) return;
    low_power_ = static_cast<int>(std::floor(std::log10(least)));
    high_power_ = std::max(low_power_ + 1, static_cast<int>(std::ceil(std::log10(most))));
  }

  std::string Draw() && {
    absl::StrAppendFormat(&svg_,
                          "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                          "font-family='sans-serif' font-size='12' fill='#222'>\n"
                          "<rect width='100%%' height='100%%' fill='white'/>\n",
                          kWidth, kHeight);
    DrawTitles();
    DrawLatencyAxis();
    if (report_.passes_size() > 0) DrawZoomAxis(report_.passes(0));
    for (int pass = 0; pass < std::min<int>(report_.passes_size(), kColours.size()); ++pass) {
      for (size_t i = 0; i < kPercentiles.size(); ++i) {
        const double legend_x = kLeft + 110.0 * static_cast<double>(pass * kPercentiles.size() + i);
        DrawSeries(report_.passes(pass), kPercentiles[i], kColours[pass], legend_x);
      }
    }
    return std::move(svg_) + "</svg>\n";
  }

 private:
  double X(int place) const { return kLeft + (kRight - kLeft) * (place + 0.5) / zooms_; }
  double Y(double milliseconds) const {
    const double height = (std::log10(milliseconds) - low_power_) / (high_power_ - low_power_);
    return kBottom - (kBottom - kTop) * height;
  }

  void Text(double x, double y, const char* anchor, absl::string_view text, int size = 12) {
    absl::StrAppendFormat(&svg_,
                          "<text x='%.1f' y='%.1f' text-anchor='%s' font-size='%d'>%s</text>\n", x,
                          y, anchor, size, Escaped(text));
  }
  void Line(absl::string_view points, const char* colour, double width,
            const char* dashes = "none") {
    absl::StrAppendFormat(&svg_,
                          "<polyline points='%s' fill='none' stroke='%s' stroke-width='%g' "
                          "stroke-dasharray='%s'/>\n",
                          points, colour, width, dashes);
  }
  static std::string Level(double from_x, double to_x, double y) {
    return absl::StrFormat("%.1f,%.1f %.1f,%.1f", from_x, y, to_x, y);
  }

  void DrawTitles() {
    const api::BenchWorkload& load = report_.workload();
    Text(kLeft, 24, "start", absl::StrCat("Viewport latency of ", report_.run()), 16);
    Text(kLeft, 44, "start",
         absl::StrCat("route ", load.route(), ", ", load.format(), ", rows ",
                      load.rows() == 0 ? "all" : absl::StrCat(load.rows()), ", resolution ",
                      load.resolution(), "; warm: clients ", load.clients(),
                      load.rate() == 0 ? "" : absl::StrCat(", ", load.rate(), " requests/s")));
  }

  void DrawLatencyAxis() {
    for (int power = low_power_; power <= high_power_; ++power) {
      for (const int digit : {1, 2, 5}) {
        if (digit > 1 && power == high_power_) break;
        const double milliseconds = digit * std::pow(10, power);
        Line(Level(kLeft, kRight, Y(milliseconds)), digit == 1 ? "#bbb" : "#eee", 1);
        Text(kLeft - 8, Y(milliseconds) + 4, "end", absl::StrCat(milliseconds, " ms"));
      }
    }
  }

  void DrawZoomAxis(const api::BenchPass& pass) {
    Text(kLeft - 8, kBottom + 24, "end", "zoom");
    Text(kLeft - 8, kBottom + 46, "end", "items");
    Text(kLeft - 8, kBottom + 68, "end", "kB");
    for (int i = 0; i < pass.zooms_size(); ++i) {
      const api::BenchFigures& zoom = pass.zooms(i);
      Text(X(i), kBottom + 24, "middle", absl::StrCat(zoom.zoom(), "×"));
      Text(X(i), kBottom + 46, "middle", absl::StrCat(zoom.mean_items()));
      Text(X(i), kBottom + 68, "middle", absl::StrFormat("%.1f", zoom.mean_bytes() / 1e3));
    }
  }

  void DrawSeries(const api::BenchPass& pass, const Percentile& percentile, const char* colour,
                  double legend_x) {
    std::string points;
    for (int i = 0; i < pass.zooms_size(); ++i) {
      const double milliseconds = (pass.zooms(i).*percentile.milliseconds)();
      if (milliseconds <= 0) continue;
      absl::StrAppendFormat(&points, "%.1f,%.1f ", X(i), Y(milliseconds));
      absl::StrAppendFormat(&svg_,
                            "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'><title>%g ms</title>"
                            "</circle>\n",
                            X(i), Y(milliseconds), colour, milliseconds);
    }
    Line(points, colour, 2, percentile.dashes);
    Line(Level(legend_x, legend_x + 26, kTop - 20), colour, 2, percentile.dashes);
    Text(legend_x + 32, kTop - 16, "start", absl::StrCat(pass.name(), " ", percentile.name));
  }

  const api::BenchReport& report_;
  int zooms_ = 1;
  // The latency axis spans these powers of ten.
  int low_power_ = 0;
  int high_power_ = 1;
  std::string svg_;
};

}  // namespace

std::string PlotSvg(const api::BenchReport& report) { return Plot(report).Draw(); }

}  // namespace tracezoom
