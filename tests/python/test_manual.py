"""Every snippet of the manual runs, and every link and command in it exists."""

import doctest
import re
from textwrap import dedent

import pytest
from support.clients import ROOT, build, run

PAGES = [*ROOT.glob("README*.md"), *sorted((ROOT / "docs").glob("*.md"))]
HEADERS = {
    "c": ["stdio.h", "suanzi/suanzi.h"],
    "cpp": ["cstdio", "acl/acl.h", "aclnnop/aclnn_ops.h", "all_ops.h", "ge/ge_api.h"],
}


def snippets(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def pages_with(language):
    chosen = [page for page in PAGES if snippets(page, language) and page.stem != "architecture"]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


@pages_with("python")
def test_python(page):
    names = {}
    for source in snippets(page, "python"):
        if not source.startswith(">>>"):
            exec(source, names)
            continue
        test = doctest.DocTestParser().get_doctest(source, names, page.name, str(page), 0)
        assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
        names = test.globs


def run_statements(page, language, prefix, folder):
    """A page's snippets are the body of one function, where GNU C allows further functions."""
    source = "".join(f"#include <{header}>\n" for header in HEADERS[language])
    source += "int main(void) {\n" + "".join(snippets(page, language)) + "}\n"
    options = ["-std=gnu11", "-Wno-pedantic"] if language == "c" else []
    return run(build(prefix, folder, language.replace("p", "+"), source, ["suanzi"], ["-Wno-unused", *options]))


@pages_with("c")
def test_c(page, prefix, tmp_path):
    assert run_statements(page, "c", prefix, tmp_path) == ""  # They print only errors.


@pages_with("cpp")
def test_cpp(page, prefix, tmp_path):
    promised = re.findall(r"// prints (.*)", page.read_text())
    assert run_statements(page, "cpp", prefix, tmp_path).splitlines() == promised


def test_the_worked_example_quotes_the_source():
    steps = re.findall(r"(?ms)^\*\*\d.*?in `(.*?)`.*?^```\w+\n(.*?)^```", (ROOT / "docs/architecture.md").read_text())
    assert len(steps) == 8
    for path, excerpt in steps:
        assert " ".join(dedent(excerpt).split()) in " ".join((ROOT / path).read_text().split()), path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_commands(page):
    for path, anchor in re.findall(r"[^[]\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    commands = re.findall(r"(?m)^  ([\w-]+)", run(ROOT / "dev", "help"))
    assert set(re.findall(r"\./dev ([a-z-]+)", page.read_text())) <= {*commands, "help"}
