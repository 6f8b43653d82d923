"""Turns babeltrace2's text back into values."""
import re

LINE = re.compile(r"(?:\[(\d+)\] )?(.*?): (\{ .*)")
TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\[\d+\] =|\w+ =|[^\s,]+')
ESCAPES = dict(zip("abefnrtv", "\a\b\x1b\f\n\r\t\v"))


def unescape(match: re.Match) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else ESCAPES.get(code, code)


def scalar(token: str):
    if token.startswith('"'):
        return re.sub(r"\\(x[01]\w|x7f|[^x])", unescape, token[1:-1])
    return int(token) if re.fullmatch(r"-?\d+", token) else float(token)


def take_value(tokens: list[str]):
    """Takes from the end. An enumeration gives its number, and a variant what it holds."""
    token = tokens.pop()
    if token == "(":
        while tokens.pop() != "container =":
            pass
        return (take_value(tokens), tokens.pop())[0]
    if token not in "[{":
        return scalar(token)
    if token == "{" and tokens[-1] != "}" and not tokens[-1].endswith(" ="):
        return (take_value(tokens), tokens.pop())[0]
    items = {}
    while (name := tokens.pop()) not in "]}":
        items[name[:-2]] = take_value(tokens)
    return list(items.values()) if token == "[" else items


def parse_event(line: str) -> tuple[int | None, str, list[dict]]:
    """The cycles, name and scopes of a line from `--clock-cycles --no-delta`, all in decimal."""
    cycles, name, rest = LINE.fullmatch(line).groups()
    tokens, scopes = TOKEN.findall(rest)[::-1], []
    while tokens:
        scopes.append(take_value(tokens))
    return cycles and int(cycles), name, scopes
