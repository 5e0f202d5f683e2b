"""Reading what a source file imports."""

import ast

from support.shared import ROOT


def imports(path, root=ROOT):
    """The dotted names that a file imports, relative ones resolved from the checkout's root."""
    package = path.relative_to(root).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name.split(".") for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = list(package[: len(package) + 1 - node.level]) if node.level else []
            module = node.module.split(".") if node.module else []
            yield from ([*base, *module, each.name] for each in node.names)
