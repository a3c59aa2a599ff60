"""Read-only MCP tools. The document tools are the same ones that the agent uses."""

import asyncio
import json
from dataclasses import replace
from typing import Annotated, Any

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.http import Http404
from mcp import types
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError as MCPToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations
from pydantic import Field, create_model

from agent.reply import ToolCall
from agent.tools import Tool, ToolError, result_of
from conversations.tools.arguments import Arguments, Offset, clamped
from conversations.tools.shelf import ShelfTools
from conversations.tools.tables import TableTools
from core.api import is_storable
from core.users import AuthUser
from deerflow_site.accounts.models import User
from deerflow_site.http.asgi_support import App, in_own_thread
from projects.access import Access, get_project, projects_for
from projects.models import Project
from reviews.api.serializers import ReviewSerializer, page_of_grid
from reviews.lookup import reviews_for
from reviews.models import Review

READ_ONLY = ToolAnnotations(read_only_hint=True, open_world_hint=False)
SHELF_TOOL_NAMES = {tool.name for tool in [*ShelfTools(Project()).all_tools(), *TableTools("", list).tools()]}
# asyncio holds only weak references to tasks, so this list keeps the session manager running.
keep_alive: list[asyncio.Task[None]] = []


class OneProject(Arguments):
    project_id: str = Field(description="The project's id, from list_projects.")


class OneReview(OneProject):
    review_id: str = Field(description="The review's id, from list_reviews.")
    limit: Annotated[int, clamped(1, 100)] = Field(20, description="How many rows.")
    offset: Offset = 0


def project_of(user: AuthUser, project_id: str) -> Project:
    try:
        return get_project(user, project_id if is_storable(project_id) else "", Access.READ)
    except Http404:
        raise ToolError("Project not found. list_projects gives the ids.") from None


def project_tools(user: AuthUser) -> list[Tool]:
    def list_projects() -> dict[str, Any]:
        return {"projects": list(projects_for(user, Access.READ).values("id", "name", "status"))}

    def describe_project(project_id: str) -> dict[str, Any]:
        project = project_of(user, project_id)
        facts = [fact.content for fact in project.facts()] if settings.CONFIG.memory.enabled else []
        return {name: getattr(project, name) for name in ("id", "name", "status", "instructions")} | {"facts": facts}

    return [
        Tool("list_projects", "List your projects.", Arguments, list_projects),
        Tool(
            "get_project",
            "Get a project's instructions and the facts remembered about it.",
            OneProject,
            describe_project,
        ),
    ]


def review_tools(user: AuthUser) -> list[Tool]:
    def reviews_in(project_id: str) -> QuerySet[Review]:
        return reviews_for(user, Access.READ).filter(project=project_of(user, project_id))

    def list_reviews(project_id: str) -> dict[str, Any]:
        return {"reviews": ReviewSerializer(reviews_in(project_id), many=True).data}

    def read_review(project_id: str, review_id: str, limit: int, offset: int) -> dict[str, Any]:
        if review := reviews_in(project_id).filter(pk=review_id if is_storable(review_id) else "").first():
            return page_of_grid(user, review, limit, offset)
        raise ToolError("Review not found. list_reviews gives the ids.")

    listing = "List a project's reviews. Each is a table of answers to the same questions, one row for each document."
    reading = "Read a review's rows. Each cell has its status, value, quote and page."
    return [
        Tool("list_reviews", listing, OneProject, list_reviews),
        Tool("read_review", reading, OneReview, read_review),
    ]


def shelf_tools(project: Project) -> list[Tool]:
    shelf = ShelfTools(project)
    return shelf.tools() + shelf.tables.tools()


def with_project_id(tool: Tool) -> Tool:
    """Add `project_id` to a shelf tool's schema, since an MCP client has no chat to take the project from."""
    return replace(tool, arguments=create_model(tool.name, __base__=(tool.arguments, OneProject)))


def described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema()["function"]["parameters"],
        output_schema={"type": "object", "additionalProperties": True},
        annotations=READ_ONLY,
    )


def offered_tools(user: AuthUser) -> list[Tool]:
    return [*project_tools(user), *review_tools(user), *map(with_project_id, shelf_tools(Project()))]


def answer(user: AuthUser, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        if name in SHELF_TOOL_NAMES:
            tools = shelf_tools(project_of(user, str(arguments.pop("project_id", ""))))
            if name not in {tool.name for tool in tools}:
                raise ToolError("Search is turned off on this server. List and read the documents instead.")
        else:
            tools = offered_tools(user)
        return result_of(ToolCall(name=name, arguments=json.dumps(arguments)), tools)
    except ToolError as error:
        raise MCPToolError(str(error)) from None
    finally:
        connection.close()


class ProjectsServer(MCPServer):
    async def list_tools(self) -> list[types.Tool]:
        return list(map(described, offered_tools(User())))

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        user = context.request_context.request.scope["user"]
        result = await in_own_thread(answer, user, name, dict(arguments))
        text = types.TextContent(type="text", text=json.dumps(result, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=result)


server = ProjectsServer(
    "DeerFlow Projects", instructions="Call list_projects first: the other tools take a project's id."
)


async def start() -> App:
    # Host checks guard servers that trust their network. Here each request has already shown a token.
    security = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = server.streamable_http_app(stateless_http=True, json_response=True, transport_security=security)
    ready = asyncio.Event()

    async def run_until_shutdown() -> None:
        async with server.session_manager.run():
            ready.set()
            await asyncio.Event().wait()

    keep_alive.append(asyncio.create_task(run_until_shutdown()))
    await ready.wait()
    return app
