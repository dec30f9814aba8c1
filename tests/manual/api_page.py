"""api.md, from the signatures and docstrings of the public names."""

import re
from importlib.metadata import distribution

import griffe

from tests.manual.markdown import fenced, table
from tests.pages import ROOT

SOURCES = {"agentlog": "src", "agentlog_exporters": "exporters", "agentlog_instrumentors": "instrumentors"}
INTRODUCTION = "These names are public. Every other name and submodule is internal."


def _public_objects(modules):
    entry_points = distribution("agentlog-otel").entry_points.select(group="agentlog_instrumentor")
    instrumentors = sorted(each.module for each in entry_points)
    for path in ("agentlog", "agentlog.dashboard", "agentlog_exporters", *instrumentors):
        module = modules[path]
        for name in sorted(map(str, module.exports), key=str.lower):
            member = module.members.get(name)
            member = member.final_target if member is not None and member.is_alias else member
            if member is not None and not member.is_module:
                yield f"{path}.{name}", member


def _signature(name, function):
    """As in the source, with one parameter on each line when it is long."""
    words, last_kind = [], None
    for each in function.parameters:
        kind = each.kind.name
        if last_kind == "positional_only" and kind != last_kind and words:
            words.append("/")
        if kind == "keyword_only" and last_kind not in (kind, "var_positional"):
            words.append("*")
        last_kind = kind
        stars = {"var_positional": "*", "var_keyword": "**"}.get(kind, "")
        default = f" = {each.default}" if each.default is not None and not stars else ""
        if each.name != "self":
            words.append(
                f"{stars}{each.name}" + (f": {each.annotation}" if each.annotation else "") + default
            )
    words += ["/"] * (last_kind == "positional_only")
    returns = f" -> {function.returns}" if function.returns and function.name != "__init__" else ""
    line = f"{name}({', '.join(words)}){returns}"
    return line if len(line) <= 100 else f"{name}(\n" + "".join(f"    {w},\n" for w in words) + f"){returns}"


def _docstring(member):
    """Google style: `Args:` becomes a list, `Example:` a code block, and another section a paragraph."""
    sections = member.docstring.parse("google", warnings=False) if member.docstring else ()
    for section in sections:
        kind = section.kind.name
        if kind == "text":
            yield section.value
        elif kind == "admonition" and section.title == "Example":
            yield fenced("python", section.value.description)
        elif kind == "admonition":
            yield f"{section.title}: {section.value.description}"
        elif kind == "examples":
            yield from (fenced("python", text) for _, text in section.value)
        elif kind in ("returns", "yields"):
            yield f"{kind.title()}: " + " ".join(_one_line(each) for each in section.value)
        else:
            label = (
                (lambda each: f"Raises `{each.annotation}`")
                if kind == "raises"
                else lambda each: f"`{each.name}`"
            )
            yield "\n".join(f"- {label(each)}: {_one_line(each)}" for each in section.value)


def _one_line(item):
    return " ".join(item.description.split())


def _entry(name, member):
    if member.is_function:
        yield fenced("python", "\n".join(_signature(name, each) for each in member.overloads or [member]))
    elif member.is_attribute and member.value is not None:
        yield fenced("python", f"{name} = {member.value}")
    elif member.is_class and "__init__" in member.members and not _is_typed_dict(member):
        yield fenced("python", _signature(name, member["__init__"]))
    yield from _docstring(member)
    if member.is_class:
        yield from _members(member)


def _is_typed_dict(member):
    bases = [member, *member.mro()] if member.is_class else []
    return any(str(base).endswith("TypedDict") for each in bases for base in each.bases)


def _members(kind):
    if _is_typed_dict(kind):
        keys = [each for each in kind.all_members.values() if each.is_attribute]
        rows = ((f"`{each.name}`", f"`{each.annotation}`", " ".join(_docstring(each))) for each in keys)
        yield table(("Key", "Type", "Meaning"), rows)
        return
    is_protocol = "Protocol" in map(str, kind.bases)
    for name, member in kind.members.items():
        if not name.startswith("_") and (member.docstring or is_protocol):
            yield f"### {kind.name}.{name}"
            yield from _entry(name, member)


def _types_named_by(member, found):
    """Adds the TypedDicts and Literals in the annotations of `member`, and those in theirs."""
    if member.is_class:
        for each in member.members.values():
            if not each.name.startswith("_") or each.name in ("__enter__", "__init__"):
                _types_named_by(each, found)
        return
    annotation = member.returns if member.is_function else member.annotation
    for word in re.findall(r"\w+", str(annotation)):
        try:
            named = member.modules_collection[member.parent.resolve(word)]
            named = named.final_target if named.is_alias else named
        except (KeyError, griffe.NameResolutionError, griffe.AliasResolutionError):
            continue  # A built-in, or another package's type.
        is_literal = named.is_attribute and str(named.value).startswith("Literal[")
        if word not in found and (is_literal or _is_typed_dict(named)):
            found[word] = named
            _types_named_by(named, found)


def paragraphs():
    loader = griffe.GriffeLoader(
        search_paths=[ROOT / each for each in SOURCES.values()], allow_inspection=False
    )
    for package in SOURCES:
        loader.load(package)
    public, types = dict(_public_objects(loader.modules_collection)), {}
    yield from ("# Python API", INTRODUCTION)
    for path, member in public.items():
        yield f"## {path}"
        yield from _entry(path.rpartition(".")[2], member)
        _types_named_by(member, types)
    for name, member in sorted(types.items()):
        if member not in public.values():
            yield f"## {name}"
            yield from _entry(name, member)
