"""docs/pipelines.md ends with every parameter. Run this file to rewrite that table."""

from pathlib import Path

from factmill.config.options import Options
from factmill.config.presets import resolve
from factmill.core.section import Section

PAGE = Path(__file__).parents[1] / "docs" / "pipelines.md"
HEADER = "| Parameter | Default | Under `fast` | Meaning |\n|---|---|---|---|\n"


def shown(value):
    return "" if value is None else f"`{str(value).lower() if isinstance(value, bool) else value}`"


def rows(section, fast, prefix=""):
    schema = section.model_json_schema()["properties"]
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, Section):
            yield from rows(value, getattr(fast, name), f"{name}.")
            continue
        meaning = " ".join(field.description.split()).replace("|", r"\|")
        if choices := schema[name].get("enum"):
            meaning += f" One of {', '.join(f'`{choice}`' for choice in choices)}."
        other = shown(getattr(fast, name)) or "none"
        differs = getattr(fast, name) != value
        yield f"| `{prefix}{name}` | {shown(value)} | {other * differs} | {meaning} |\n"


def page():
    return PAGE.read_text().partition(HEADER)[0] + HEADER + "".join(rows(resolve({}), Options()))


def test_the_table_of_parameters_is_true():
    assert PAGE.read_text() == page()


if __name__ == "__main__":
    PAGE.write_text(page())
