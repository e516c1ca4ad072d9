"""A notebook, a page or a component, saved in any way, gives the clean file's finding and takes its fix."""

from support.notebooks import notebook
from support.saving import SAVED, saved_as

FILES = {
    "ipynb": notebook(("markdown", "eval(no)"), "%time x = 'café'\neval(x)", indent=1, ensure_ascii=False),
    "vue": '<template>\n  <p>eval(no)</p>\n</template>\n<script\n  setup lang="ts">\nx = "café"; eval(x)\n</script>\n',
    "svelte": '<script>\n  let x = "café"\n  eval(x)\n</script>\n<p>eval(no)</p>\n',
    "astro": '---\nconst x = "café"\neval(x)\n---\n<p>eval(no)</p>\n',
    "HTML": '<!DOCTYPE html>\n<p>eval(no)</p>\n<SCRIPT TYPE=text/JavaScript>\nx = "café"; eval(x)\n</SCRIPT>\n',
}


def test_the_finding_is_the_same_and_its_fix_changes_no_other_byte(project):
    for language in ("python", "javascript"):
        project.lesson(language, "eval($X)", kind="ast", language=language, fix="$X.parse()")
    project.commit()
    saved = {f"{form}.{extension}": saved_as(form, text) for extension, text in FILES.items() for form in SAVED}
    project.write(saved)
    report = project.check()
    assert not report["problems"]
    assert sorted(finding["path"] for finding in report["findings"]) == sorted(saved)
    project.run("check", "--fix")
    fixed = {path: data.replace(b"eval(x)", b"x.parse()") for path, data in saved.items()}
    assert {path: (project.root / path).read_bytes() for path in saved} == fixed
