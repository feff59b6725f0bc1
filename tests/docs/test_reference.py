"""The manual's links lead somewhere, and its API page leaves nothing out."""

import ast
import inspect
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

import betahat as bh
from betahat.api import Options
from tests.docs.pages import PAGES, ROOT, anchors, spans, tokens

API = [span.content for span in spans(tokens("docs/api.md"), "code_inline")]
PUBLIC = {f"bh.{name}": getattr(bh, name) for name in bh.__all__} | {
    name: member for name, member in inspect.getmembers(bh.Model) if not name.startswith("_")
}


def resolves(page, link):
    target = ((ROOT / page).parent / unquote(link.path)).resolve() if link.path else ROOT / page
    return target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    links = [span.attrs["href"] for span in spans(tokens(page), "link_open")]
    links += [span.attrs["src"] for span in spans(tokens(page), "image")]
    assert [link for link in links if not urlsplit(link).scheme and not resolves(page, urlsplit(link))] == []


@pytest.mark.parametrize("readme", ["README.md", "README.es.md"])
def test_the_readme_leads_to_every_page_in_its_language(readme):
    linked = {span.attrs["href"] for span in spans(tokens(readme), "link_open")}
    for page in PAGES:
        if page.startswith("docs/") and not page.endswith(".es.md"):
            translation = page.removesuffix("md") + readme.removeprefix("README.")
            assert (translation if translation in PAGES else page) in linked


def test_every_public_name_is_listed():
    assert [name for name in PUBLIC if not any(re.match(rf"{name}\b", code) for code in API)] == []


def test_every_function_is_listed_with_its_own_arguments():
    written = {}
    for code in API:
        if call := re.fullmatch(r"([\w.]+)\((.*)\)", code):
            written[call[1]] = re.findall(r"(?:^|, )(\w+)", call[2])
    written["linear_hypothesis"] = written["wald_test"]
    for name, function in PUBLIC.items():
        if inspect.isfunction(function):
            arguments = inspect.signature(function).parameters
            assert written.get(name) == [a for a in arguments if a not in ("self", "options")], name


def test_every_keyword_of_a_fit_is_listed():
    assert Options.__optional_keys__ - set(API) == set()


def test_every_notice_code_written_in_a_call_is_listed():
    codes = set()
    for path in Path(bh.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("Notice", "self._notify"):
                codes |= {code.value for code in node.args[:1] if isinstance(code, ast.Constant)}
    assert "separation" in codes
    assert codes - set(API) == set()
