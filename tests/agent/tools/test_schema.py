import re
from typing import Annotated, Literal

from jsonschema import Draft202012Validator
from pydantic import BaseModel, Field

from agent.tools.registry import Tool
from agent.tools.schema import definition, index
from agent.tools.toolbox import all_tools


class Leg(BaseModel):
    kind: Literal["call", "put"]
    title: str | None = None


class Arguments(BaseModel):
    legs: list[Leg]
    rate: Annotated[float | None, Field(ge=0, description="Yearly", json_schema_extra={"x-unit": "fraction"})] = None
    size: int | str = 1


def test_a_definition_has_no_titles_references_nulls_or_foreign_keywords():
    leg = {"kind": {"enum": ["call", "put"], "type": "string"}, "title": {"type": "string"}}
    assert definition(Tool("t", "c", "Does.", Arguments, print))["input_schema"] == {
        "type": "object",
        "required": ["legs"],
        "properties": {
            "legs": {"type": "array", "items": {"type": "object", "required": ["kind"], "properties": leg}},
            "rate": {"type": "number", "minimum": 0, "description": "Yearly"},
            "size": {"default": 1, "anyOf": [{"type": "integer"}, {"type": "string"}]},
        },
    }


def test_every_tool_has_a_valid_schema_whose_root_is_an_object():
    for tool in all_tools().values():
        schema = definition(tool)["input_schema"]
        Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object" and schema["properties"].keys() == tool.arguments.model_fields.keys()


def test_the_index_names_each_tool_that_is_not_core_once():
    names = re.findall(r"(\w+)\(", index(all_tools()))
    assert sorted(names) == [name for name, tool in all_tools().items() if not tool.core]


def test_the_index_shows_the_arguments_that_a_tool_requires():
    listed = index(all_tools()).split()
    assert {"search_filings(query)", "get_xbrl_concept(symbol,concept)", "compare_companies(symbols[])"} <= set(listed)
    assert any(entry.startswith("price_option(kind=call|put,") for entry in listed)
