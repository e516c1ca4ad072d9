"""Which statements are compared, and what pointing at some lines changes."""

from hive_lsp.features.learn.derive.model import ChangedFile
from support.learning import lessons_of


def learn(path, before, after, lines=None, others=()):
    files = {f"{n}/{path}": text for n, text in enumerate(others)}
    return lessons_of([ChangedFile(path, before, after, lines)], files, is_prompted=lines is not None)


def test_a_long_run_of_changed_functions_is_still_compared():
    before = "import yaml\n" + "".join(f"def f{n}(text):\n    return yaml.load(text)\n" for n in range(60))
    (lesson,) = learn("a.py", before, before.replace("load", "safe_load"))
    assert len(lesson.sites) == 60


def test_go_methods_are_paired_by_name():
    method = "func (s *Shop) {}() {{\n\t{}\n}}\n".format
    before = "package a\n" + method("Drop", "s.closeAll()") + method("Open", "ioutil.ReadAll(r)")
    (lesson,) = learn("a.go", before, "package a\n" + method("Open", "io.ReadAll(r)"))
    assert "ioutil.ReadAll" in lesson.title


def test_pointing_at_one_option_leaves_the_others_out():
    call = "draw(shape, {{\n  {}: 1,\n  {}: 2,\n}});\n".format
    others = ["paint({ lineWidth: 3 });\n"]
    (lesson,) = learn("a.js", call("fillColour", "lineWidth"), call("fill", "stroke"), (3, 3), others)
    assert [place.fix for place in lesson.others] == ["stroke"]


def test_a_doubtful_edit_is_a_lesson_when_it_is_pointed_at():
    before = "def f(source):\n    read_chunks(source, 2**12)\n"
    after, others = before.replace("2**12", "PAGE"), [before, before]
    assert learn("a.py", before, after, others=others) == []
    assert len(learn("a.py", before, after, (2, 2), others)[0].others) == 2
