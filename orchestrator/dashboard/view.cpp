#include "dashboard/view.hpp"

#include <kainjow/mustache.hpp>
#include <map>
#include <stdexcept>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "dashboard/assets.hpp"
#include "dashboard/url.hpp"

namespace regraft::dashboard {

namespace mustache = kainjow::mustache;

struct View::Data {
  mustache::data values;
};

namespace {

// The library parses a partial anew at each use, so they are put in place once, here. Indentation
// is dropped too: it would be a third of a long table.
std::string expanded_source(std::string_view name) {
  const auto file = find_web_file("templates/" + std::string(name) + ".html");
  if (!file) throw std::logic_error("no template " + std::string(name));
  std::string source;
  for (const std::string_view line : split_lines(*file)) (source += trim(line)) += '\n';
  source.pop_back();
  for (std::size_t at = source.find("{{>"); at != std::string::npos; at = source.find("{{>", at)) {
    const std::size_t end = source.find("}}", at);
    const std::string partial(trim(std::string_view(source).substr(at + 3, end - at - 3)));
    source.replace(at, end + 2 - at, expanded_source("parts/" + partial));
  }
  return source;
}

mustache::mustache& parsed_template(std::string_view name) {
  thread_local std::map<std::string, mustache::mustache, std::less<>> parsed;
  auto found = parsed.find(name);
  if (found == parsed.end()) found = parsed.emplace(name, expanded_source(name)).first;
  if (!found->second.is_valid()) throw std::logic_error(found->second.error_message());
  return found->second;
}

}  // namespace

View::View() : data_(std::make_unique<Data>()) {}
View::View(View&&) noexcept = default;
View& View::operator=(View&&) noexcept = default;
View::~View() = default;

void View::put(const char* name, std::string_view text) {
  if (text.empty()) return put_flag(name, false);
  data_->values[name] = mustache::data(printable(text));
}

void View::put(const char* name, const Url& link) { put(name, link.text()); }

void View::put(const char* name, View part) { data_->values[name] = std::move(part.data_->values); }

void View::put_flag(const char* name, bool value) { data_->values[name] = mustache::data(value); }

void View::add(const char* name, View item) {
  mustache::data& items = data_->values[name];
  if (!items.is_list()) {
    items = mustache::data(mustache::data::type::list);
    put_flag(("has_" + std::string(name)).c_str(), true);
  }
  items.push_back(item.data_->values);
}

std::string View::render(std::string_view name) const {
  std::string page;
  parsed_template(name).render(data_->values, [&](const std::string& piece) { page += piece; });
  return page;
}

}  // namespace regraft::dashboard
