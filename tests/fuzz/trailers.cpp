#include "git/trailers.hpp"

#include <algorithm>

#include "git/history/message.hpp"
#include "git/object_id.hpp"
#include "target.hpp"

void regraft::fuzz(std::string_view input) {
  const std::string source(40, 'a');
  const std::string picked = git::with_sign_off(git::with_origin_line(input, source), "A <a@b>");
  require(std::ranges::count(git::origins_of(picked), source) > 0,
          "the origin line is found again");
  if (const auto landing = git::landing_of(input)) {
    require(landing->pull.number > 0, "a pull request has a number");
  }
  for (const auto read : {git::reverts_of, git::relands_of, git::amends_of}) {
    for (const git::Mention& mention : read(input)) {
      require(mention.commit.empty() || (mention.commit.size() >= 7 && git::is_hex(mention.commit)),
              "a commit is named by its id");
    }
  }
  static_cast<void>(git::plain_subject(input));
  static_cast<void>(git::subject_numbers(input));
  static_cast<void>(git::parse_pull_name(input));
}
