// Counting, in other versions of a change's files, the lines that it adds or removes.
#pragma once

#include <string>
#include <vector>

#include "git/merge/patch.hpp"
#include "git/tree_diff.hpp"

namespace regraft::git {

// Indentation does not count, nor does a line of punctuation alone.
class ChangedLines {
 public:
  ChangedLines(ObjectStore& objects, const std::vector<FileChange>& changes);

  // On balance.
  [[nodiscard]] bool adds_any() const;
  // How often each file of the tree has each of them.
  [[nodiscard]] std::vector<LineBalance> tally(const ObjectId& tree) const;
  // True also where it added none.
  [[nodiscard]] bool are_new_ones_gone(const ObjectId& tree) const;
  // It removed lines, which are all back, and every line that it added is gone.
  [[nodiscard]] bool are_old_ones_back(const ObjectId& tree) const;

  // The rest tell what going from one tree to another does.

  // It adds, removes or moves one of them. True for any edit where there are none to go by.
  [[nodiscard]] bool are_touched(const ObjectId& from, const ObjectId& to) const;
  // It keeps most of the added ones, in whichever file.
  [[nodiscard]] bool are_moved(const ObjectId& from, const ObjectId& to) const;
  // Where an added one stood, it puts a line that neither the file before the change had as often,
  // nor any of the `older` trees. Or it deletes a whole file that the change did not make.
  [[nodiscard]] bool are_replaced(const ObjectId& from, const ObjectId& to,
                                  const std::vector<ObjectId>& older) const;

 private:
  struct File {
    FileChange change;
    bool is_text = false;    // On both sides, and the two differ.
    LineBalance edited{};    // The lines of its hunks, each with what the change adds to its count.
    LineBalance formerly{};  // How often the file had each before.
  };

  [[nodiscard]] Object text_in(const ObjectId& tree, const File& file) const;
  [[nodiscard]] LineBalance count_in(const ObjectId& tree, const File& file) const;

  ObjectStore& objects_;
  std::vector<File> files_;
};

}  // namespace regraft::git
