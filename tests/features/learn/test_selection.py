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
    before = 'package a\nimport "io/ioutil"\n' + method("Drop", "s.closeAll()") + method("Open", "ioutil.ReadAll(r)")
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


def test_the_same_edit_outside_the_selection_widens_the_lesson():
    before = "def f(rows, cells):\n    rows.count(1)\n    cells.count(2)\n    cells.drain_all()\n"
    after = before.replace("count(1)", "count(1, True)").replace("(2)", "(2, True)").replace("drain_all", "flush_all")
    (lesson,) = learn("a.py", before, after, (2, 2), ["cells.count(3)\n"])
    assert ([place.line for place in lesson.sites], len(lesson.others)) == ([2, 3], 1)


def test_the_same_edit_of_another_function_is_left_out():
    before = "import legacy\nlegacy.read_link(a)\nlegacy.make_folder(b)\n"
    (lesson,) = learn("a.py", before, before.replace("legacy.", "os."), (2, 2), [before])
    assert [place.line for place in lesson.others] == [2]


def test_a_generated_file_teaches_only_where_it_is_pointed_at():
    before = 'package a\nimport "io/ioutil"\nfunc f() {\n\tioutil.ReadAll(r)\n}\n'
    sides = "a.pb.go", before, before.replace("ioutil.", "io.")
    assert (len(learn(*sides)), len(learn(*sides, (4, 4)))) == (0, 1)
