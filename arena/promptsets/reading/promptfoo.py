"""promptfoo's configuration: tests that share prompts and default checks."""

from typing import Any

from arena.promptsets.reading.records import Unreadable

OTHER_FILES = ("file://", "http://", "https://", "huggingface://", "exec:")
NO_TESTS = "Its tests are in another file. Choose that file, and put the prompt in “Prompt template”."


def is_test(value: Any) -> bool:
    variables = value.get("vars") if isinstance(value, dict) else None
    return isinstance(variables, dict) and not isinstance(value.get("options"), list)


def is_config(value: Any) -> bool:
    if not isinstance(value, dict) or "tests" not in value or value.keys() & {"prompt", "question"}:
        return False
    return any(
        each.startswith(OTHER_FILES) if isinstance(each, str) else {"vars", "assert"} & _mapping(each).keys()
        for each in _listed(value["tests"])
    )


def rows_of(config: dict[str, Any], doubts: list[str]) -> list[dict[str, Any]]:
    tests = _listed(config["tests"])
    if not all(isinstance(test, dict) for test in tests):
        raise Unreadable(NO_TESTS)
    if config.get("scenarios"):
        doubts.append("Its “scenarios” are not read. Its “tests” are.")
    prompt = _prompt(_listed(config.get("prompts")), doubts)
    return [prompt | row_of(test, _mapping(config.get("defaultTest"))) for test in tests]


def row_of(test: dict[str, Any], default: dict[str, Any]) -> dict[str, Any]:
    options = _mapping(default.get("options")) | _mapping(test.get("options"))
    checks = [*_listed(default.get("assert")), *_listed(test.get("assert"))]
    if options.get("transform"):  # Each check then refuses its row, as one with its own would.
        checks = [_mapping(check) | {"transform": options["transform"]} for check in checks]
    variables = _mapping(default.get("vars")) | _mapping(test.get("vars"))
    if any(
        isinstance(each, str) and each.startswith("file://")
        for each in [test.get("vars"), *variables.values()]
    ):
        raise Unreadable("A test takes its “vars” from another file. Put their text in this one.")
    rest = {key: each for key, each in test.items() if key not in ("description", "options", "vars")}
    affixes = {key: options[key] for key in ("prefix", "suffix") if key in options}
    return rest | affixes | {"vars": variables, "assert": checks}


def _prompt(prompts: list[Any], doubts: list[str]) -> dict[str, Any]:
    if not prompts:
        return {}
    first = _mapping(prompts[0]).get("raw", prompts[0])
    if not isinstance(first, str) or first.startswith(OTHER_FILES) or first.endswith((".txt", ".json")):
        doubts.append("Its prompt is in another file. Put it in “Prompt template”.")
        return {}
    if len(prompts) > 1:
        doubts.append(
            f"It has {len(prompts)} prompts, and the first is used. “Prompt template” takes another."
        )
    return {"prompts": first}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
