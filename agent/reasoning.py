"""Separates the answer from reasoning that a server left at its start, in tags such as <think>."""

import re

# While the answer streams, the closing tag may be missing or incomplete.
LEADING_THOUGHT = re.compile(r"\s*<(think|thinking|reasoning)>(.*?)(?:</\1>|(?:</?\w{0,9})?\Z)", re.S)


def split_unopened(content: str) -> tuple[str, str]:
    """Some chat templates write the opening tag themselves, so only the closing one arrives."""
    thought, tag, answer = content.partition("</think>")
    is_inside_a_sentence = thought.endswith((" ", '"', "'", "“", "(")) and not answer.startswith("\n")
    is_only_mentioned = is_inside_a_sentence or "<think>" in thought or thought.count("`") % 2
    return (thought.strip(), answer.lstrip()) if tag and not is_only_mentioned else ("", content)


def split_thought(content: str, reasoning: str = "") -> tuple[str, str]:
    """Return the reasoning and the answer."""
    thought, answer = split_unopened(content)
    while found := LEADING_THOUGHT.match(answer):
        thought, answer = thought + found[2], answer[found.end() :]
    return (reasoning + thought).strip(), answer


def without_reasoning(content: str) -> str:
    return split_thought(content)[1].strip()
