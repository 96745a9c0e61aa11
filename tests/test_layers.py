import ast
import re

from tests.helpers import ROOT

PACKAGE = ROOT / "spacy_lexsub"


def test_imports_run_down_the_table_in_the_docs():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    cells = re.findall(r"^\| (`.*?) \|", page, re.M)
    order = [name for cell in cells for name in re.findall(r"`(\w+)", cell)]
    upward = []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                layer = (node.module or node.names[0].name).partition(".")[0]
                if order.index(layer) < order.index(parts[0]):
                    upward.append((path.name, layer))
    assert not upward
