"""A `command` suite whose tests do what script.json in the checkout says: see scripted.py."""

import json
import os
import sys


def escaped(text):
    return text.replace("&", "&amp;").replace("<", "&lt;").replace('"', "&quot;")


def letter_of(pattern, made):
    first, _, cycle = pattern.rpartition(">")
    return first[made] if made < len(first) else cycle[(made - len(first)) % len(cycle)]


def main():
    with open("script.json") as file:
        script = json.load(file)
    with open(os.environ["REGRAFT_TESTS"]) as file:
        asked = file.read().splitlines()
    with open(script["journal"], "a+") as journal:
        journal.seek(0)
        earlier = [json.loads(line) for line in journal]
        names = [name for name in script["tests"] if not asked or name in asked]
        journal.write(json.dumps({"by_id": bool(asked), "tests": names}) + "\n")

    cases, poison = [], None
    for name in names:
        test = script["tests"][name]
        runs = [run for run in earlier if name in run["tests"]]
        if test["alone"]:
            runs = [run for run in runs if run["by_id"] == bool(asked)]
        letter = letter_of(asked and test["alone"] or test["pattern"], len(runs))
        print(f"[ RUN      ] {name}\n{test['prints']}\n[       OK ] {name}")
        child = "<skipped/>" if letter == "S" else ""
        if letter == "F" or poison:
            print(poison or test["message"])
            child = f"<failure>{escaped(poison or test['message'])}</failure>"
            poison = poison or (test["message"] if test["poisons"] else None)
        cases.append(f'<testcase name="{escaped(name)}">{child}</testcase>')
    with open(os.environ["REGRAFT_REPORT"], "w") as file:
        file.write(f"<testsuite>{''.join(cases)}</testsuite>")
    sys.exit(any("<failure>" in case for case in cases))


if __name__ == "__main__":
    main()
