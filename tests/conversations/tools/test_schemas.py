"""Groq checks each call against the tool's schema, and refuses one that does not fit."""

import jsonschema

from agent.tools import Tool


def example_of(schema, definitions):
    """Return a value with every optional part, from the schema that pydantic itself derives."""
    schema = schema.get("anyOf", [schema])[0]
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    if "enum" in schema:
        return schema["enum"][-1]
    if schema["type"] == "object":
        return {name: example_of(each, definitions) for name, each in schema["properties"].items()}
    if schema["type"] == "array":
        return [example_of(schema["items"], definitions)]
    return {"string": "text", "integer": 2, "boolean": True}[schema["type"]]


def test_a_valid_call_fits_the_schema_of_every_tool(api, model, project, configure, monkeypatch):
    tools, schema_of = {}, Tool.schema
    monkeypatch.setattr(Tool, "schema", lambda tool: schema_of(tools.setdefault(tool.name, tool)))
    configure(model={"vision": True})
    api.upload(project, "sales.csv", "Item,Amount\nTea,2\n")
    api.ask(api.new_thread(project))
    api.add_file(thread := api.new_thread(project), "notes.txt", "Notes")
    api.ask(thread)

    offered = {tool["function"]["name"]: tool["function"]["parameters"] for tool in model.requests[-1]["tools"]}
    assert {"read_project_document", "view_page", "read_project_chat", "find_in_conversation_files"} <= offered.keys()
    for name, schema in offered.items():
        own = tools[name].arguments.model_json_schema()
        call = example_of(own, own.get("$defs"))
        tools[name].arguments.model_validate(call, strict=True)
        jsonschema.validate(call, schema)
    assert offered["draw_chart"]["properties"]["kind"]["enum"] == ["bar", "stacked_bar", "line", "scatter", "pie"]
