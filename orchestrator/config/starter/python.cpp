// Python: what to build, and how pytest comes to import the checkout's code and no installed copy.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "config/starter/recipe.hpp"

namespace regraft::config::starter {
namespace {

Patterns pytest_files() { return {"**/test_*.py", "**/*_test.py"}; }

std::string pytest_settings(const Tree& tree) {
  return tree.text(
      {"pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini"});
}

// A folder that pip could install.
struct Package {
  std::string folder;
  std::string setup;     // setup.py.
  std::string settings;  // All three files.
};

std::vector<Package> packages_of(const Tree& tree) {
  std::set<std::string> folders;
  for (const char* depth : {"", "*/", "*/*/"}) {
    const std::string prefix = depth;
    for (const std::string& path :
         tree.find({prefix + "setup.py", prefix + "setup.cfg", prefix + "pyproject.toml"})) {
      if (!mentions(path, "(^|/)(test[^/]*|docs?|bench[^/]*|tools|scripts|examples?)/")) {
        folders.insert(folder_of(path));
      }
    }
  }
  std::vector<Package> packages;
  for (const std::string& folder : folders) {
    const auto in = [&](const char* name) { return path_in(folder, name); };
    Package package{folder, tree.text({in("setup.py")}),
                    tree.text({in("setup.py"), in("setup.cfg"), in("pyproject.toml")})};
    if (mentions(package.settings,
                 R"(\bsetup\s*\(|^\[(project|build-system|metadata|tool\.poetry)\])")) {
      packages.push_back(std::move(package));
    }
  }
  // What lies within the root's package is a part of it, or something beside the point.
  if (!packages.empty() && packages.front().folder.empty() &&
      !contains(packages.front().settings, "[tool.uv.workspace]")) {
    packages.resize(1);
  }
  return packages;
}

// The folders that hold the package's top modules: those that it declares, else the usual ones.
std::vector<std::string> import_roots(const Tree& tree, const Package& package) {
  std::vector<std::string> roots;
  const auto add = [&](std::string_view folder) {
    const std::string root =
        path_in(package.folder, folder.starts_with("./") ? folder.substr(2) : folder);
    if (folder != "." && std::ranges::count(roots, root) == 0 &&
        tree.has({path_in(root, "**/*.py"), path_in(root, "**/*.pyx")})) {
      roots.push_back(root);
    }
  };
  for (const char* declaration :
       {R"re((?:""|'')\s*[:=]\s*["']([\w./-]+)["'])re",               // package_dir
        R"re(^package_dir\s*=\s*=\s*([\w./-]+))re",                   // The same in setup.cfg.
        R"re(^(?:where|package-dir)\s*=\s*\[?\s*["']?([\w./-]+))re",  // Discovery, and PDM.
        R"re(\bfrom\s*=\s*["']([\w./-]+)["'])re",                     // Poetry.
        R"re(^packages\s*=\s*\[\s*["']([\w./-]+)/\w+["'])re"}) {      // Hatch.
    for (const std::string& folder : captures(package.settings, declaration)) add(folder);
  }
  if (!roots.empty()) return roots;
  for (const std::string folder : {"src", "lib", "python"}) {
    // With an __init__.py, the folder is itself a package.
    if (!tree.has({path_in(package.folder, folder + "/__init__.py")})) add(folder);
  }
  if (roots.empty() && !package.folder.empty()) add("");
  return roots;
}

bool has_native_backend(const Package& package) {
  return mentions(package.settings,
                  R"(^build-backend\s*=.*(scikit_build_core|mesonpy|maturin|py_build_cmake))"
                  R"(|^\s*(from|import) skbuild\b)");
}

bool has_extensions(const Package& package) {
  return mentions(package.settings,
                  R"(\bext[_-]modules\b|\bcythonize\b|\b(rust_extensions|cffi_modules)\b)");
}

// Whether the sources, with their extensions built in place, are not yet what tests import.
bool needs_installing(const Package& package) {
  return has_native_backend(package) || (has_extensions(package) && package.setup.empty()) ||
         mentions(package.settings,
                  R"(\bpytest11\b|^(write_to|version[_-]file)\s*=|["']write_to["'])"
                  R"(|package[_-]dir\s*=\s*\{\s*["']?\w)");
}

bool uses_pytest(const Tree& tree, bool is_package, bool has_other_tests) {
  if (tree.has({"pytest.ini", "**/conftest.py"}) ||
      mentions(pytest_settings(tree), R"(^\[(tool[.:])?pytest)")) {
    return true;
  }
  const std::vector<std::string> files = tree.find(
      is_package ? Patterns{"**/test_*.py", "**/*_test.py", "test.py", "tests.py"}
                 : Patterns{"test*/**/test_*.py", "test*/**/*_test.py", "test_*.py", "*_test.py"});
  if (!has_other_tests || is_package) return !files.empty();
  return std::ranges::any_of(files, [&](const std::string& path) {
    return mentions(tree.read(path), R"(^(import|from) pytest\b)");
  });
}

// Where the project does not say what to collect, pytest would take others' tests too.
std::string collection_arguments(const Tree& tree) {
  if (mentions(pytest_settings(tree), R"(^(testpaths|python_files)\s*=)")) return {};
  if (!tree.has(pytest_files())) {
    const std::vector<std::string> files = tree.find({"test.py", "tests.py"});
    return files.empty() ? "" : " " + shell_join(files);
  }
  std::string arguments;
  for (const std::string& folder : tree.foreign_folders(pytest_files())) {
    arguments += " " + shell_quote("--ignore=" + folder);
  }
  return arguments;
}

// For a package that is installed from the root, whose sources there would hide what was installed.
// Tests that lie inside it are run where they were installed.
std::string installed_arguments(const Tree& tree, const std::string& site) {
  std::vector<std::string> with_tests;
  for (const std::string& path : tree.find({"*/__init__.py"})) {
    const std::string folder = folder_of(path);
    if (!folder.starts_with("test") && tree.has({folder + "/**/test_*.py"})) {
      with_tests.push_back(path_in(site, folder));
    }
  }
  if (with_tests.empty()) return collection_arguments(tree);
  for (const std::string folder : {"test", "tests"}) {
    if (tree.has({folder + "/**/test_*.py"})) with_tests.push_back(folder);
  }
  return " " + shell_join(with_tests);
}

std::string python_path(const std::vector<std::string>& folders) {
  if (folders.empty()) return {};
  std::vector<std::string> entries;
  entries.reserve(folders.size());
  for (const std::string& folder : folders) {
    entries.push_back(folder.empty() ? "$PWD" : "$PWD/" + shell_quote(folder));
  }
  return fmt::format("PYTHONPATH={}${{PYTHONPATH:+:$PYTHONPATH}} ", join(entries, ":"));
}

}  // namespace

PythonRecipe python_recipe(const Tree& tree, const std::string& python, bool has_other_tests) {
  std::vector<Package> packages = packages_of(tree);
  if (!uses_pytest(tree, !packages.empty(), has_other_tests)) return {};
  if (packages.empty()) packages.emplace_back();
  const std::string site = tree.build_folder() + "/site";
  PythonRecipe found;
  Recipe& recipe = found.recipe;
  std::vector<std::string> folders;
  bool hidden_by_sources = false;
  for (const Package& package : packages) {
    const std::vector<std::string> roots = import_roots(tree, package);
    const bool compiles = has_native_backend(package) || has_extensions(package);
    found.compiles = found.compiles || compiles;
    found.has_backend = found.has_backend || has_native_backend(package);
    found.runs_cmake =
        found.runs_cmake || (has_extensions(package) && !has_native_backend(package) &&
                             mentions(package.setup, "(?i)cmake"));
    if (needs_installing(package)) {
      recipe.build.push_back(
          fmt::format("{} -m pip install --no-deps --no-build-isolation --target {} {}", python,
                      site, shell_quote(path_in(".", package.folder))));
      if (std::ranges::count(folders, site) == 0) folders.push_back(site);
      hidden_by_sources = hidden_by_sources || roots.empty();
    } else {
      const std::string build = python + " setup.py build_ext --inplace";
      if (compiles) {
        recipe.build.push_back(
            package.folder.empty()
                ? build
                : fmt::format("(cd {} && {})", shell_quote(package.folder), build));
      }
      std::ranges::copy(roots, std::back_inserter(folders));
      // pytest itself finds the root, but a program that a test starts elsewhere would not.
      if (roots.empty() && !package.settings.empty()) folders.emplace_back();
    }
    // A checkout has no .git to take a version from.
    if (!recipe.build.empty() && mentions(package.settings, "setuptools[_-]scm|hatch-vcs")) {
      recipe.env["SETUPTOOLS_SCM_PRETEND_VERSION"] = "999.0";
    }
    if (has_native_backend(package)) {
      recipe.notes.emplace_back(
          "An editable install of this package can override PYTHONPATH. Use a Python that has the "
          "package's dependencies and build tools, and not the package.");
    }
  }
  // After the install, and before an editable one of the user's, from which `tests` would come.
  if (hidden_by_sources) folders.emplace_back();
  // -P, from Python 3.11, keeps the current folder off the path.
  const std::string pytest =
      hidden_by_sources ? " -P -m pytest --import-mode=append" + installed_arguments(tree, site)
                        : " -m pytest" + collection_arguments(tree);
  recipe.suites.push_back({"pytest", SuiteKind::kPytest, python_path(folders) + python + pytest});
  return found;
}

}  // namespace regraft::config::starter
