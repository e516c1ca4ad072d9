import pytest

from editors.neovim import neovim
from editors.waiting import eventually, new_memories

ERROR, INFORMATION = 1, 3


@pytest.fixture
def vim(service, installed, tmp_path):
    with neovim(service.root, tmp_path / "packages") as editor:
        yield editor


def test_a_typed_mistake_is_an_error_with_a_card_and_a_fix(vim):
    vim.edit("parcels/carriers/client.py")
    vim.keys('Go<C-u>PING = "é😀", requests.get("/ping")<Esc>')
    [error] = eventually(lambda: [d for d in vim.diagnostics("carrier-calls-need-timeout") if d["severity"] == ERROR])
    line = vim.text.splitlines()[error["lnum"]].encode()
    assert line[error["col"] : error["end_col"]] == b'requests.get("/ping")'

    vim.keys("0fq")
    assert "one hung carrier held every worker" in vim.hover()

    vim.keys("gra")
    vim.choose("Fix carrier-calls-need-timeout")
    eventually(lambda: 'requests.get("/ping", timeout=5)' in vim.text)
    eventually(lambda: [d["severity"] for d in vim.diagnostics("carrier-calls-need-timeout")] == [INFORMATION])


def test_a_commit_makes_an_error_old_without_a_keystroke(vim, service):
    service.write({"parcels/cache.py": "import pickle\n\nCACHE = pickle.loads(b'')\n"})
    vim.edit("parcels/cache.py")
    eventually(lambda: [d["severity"] for d in vim.diagnostics("no-pickle-for-manifests")] == [ERROR])
    service.commit()
    eventually(lambda: [d["severity"] for d in vim.diagnostics("no-pickle-for-manifests")] == [INFORMATION])


def test_a_file_of_no_known_type_is_checked(vim, service):
    service.write({"parcels/job.unheard-of": "pickle.loads(blob)\n"})
    vim.edit("parcels/job.unheard-of")
    assert eventually(lambda: vim.diagnostics("no-pickle-for-manifests"))[0]["severity"] == ERROR


def test_capture_writes_a_lesson_whose_sensor_is_live(vim, service):
    vim.edit("parcels/manifests.py")
    vim.keys("/json.loads<CR>vf):HiveCapture gotcha Manifests are validated first<CR>")
    eventually(lambda: "# Manifests are validated first" in vim.text)
    [lesson] = new_memories(service)
    assert "json.loads($" in lesson and "read_manifest" in lesson
    vim.edit("parcels/manifests.py")
    assert eventually(lambda: vim.diagnostics("manifests-are-validated-first"))[0]["lnum"] == 7


def test_capture_asks_for_the_kind(vim, service):
    vim.edit("parcels/pricing.py")
    vim.keys("/quote_today<CR>:HiveCapture<CR>")
    vim.choose("decision")
    vim.answer("in one line", "Quotes are for today")
    eventually(lambda: "type: decision" in vim.text)
    [lesson] = new_memories(service)
    assert "quote_today" in lesson


def test_a_missing_server_is_explained(vim):
    vim.lua("vim.lsp.config('hive-lsp', { cmd = { 'not-installed', 'serve' } })")
    vim.command("HiveSearch timeout")
    assert "pipx install" in vim.said("`not-installed` was not found")
    vim.command("checkhealth hive-lsp")
    eventually(lambda: "`not-installed` was not found" in vim.text)


def test_a_symbol_has_a_card_and_a_file_has_a_briefing(vim):
    vim.edit("parcels/pricing.py")
    vim.keys("/quote(<CR>")
    assert "Money is integer cents" in vim.hover()
    vim.command("HiveBriefing")
    eventually(lambda: "# Briefing for parcels/pricing.py" in vim.text)
    vim.keys("/Money is integer<CR><CR>")
    assert "id: 2026-06-01-decision-money-is-integer-cents" in vim.text


def test_search_opens_a_memory_to_reject_and_approve(vim):
    vim.command("HiveSearch invoice floats")
    vim.choose("Money is integer cents")
    eventually(lambda: "status: validated" in vim.text)
    vim.command("HiveReject We bill in mills")
    eventually(lambda: "status: rejected" in vim.text and "We bill in mills" in vim.text)
    vim.command("HiveApprove")
    eventually(lambda: "status: validated" in vim.text)


def test_a_scan_and_command_sensors_fill_the_quickfix_list(vim, service):
    def listed():
        return {(entry["type"], entry["text"].split("\n")[0]) for entry in vim.session.call("getqflist")}

    service.write({"parcels/cache.py": "CACHE = pickle.loads(b'')\n"})
    vim.command("HiveScan")
    assert ("E", "[no-pickle-for-manifests] Never unpickle what a depot sent.") in eventually(listed)
    assert ("I", "[naive-utcnow] Store times with their zone.") in listed()
    service.write({"parcels/cache.py": None})
    eventually(lambda: {kind for kind, _ in listed()} == {"I"})

    pricing = service.read("parcels/pricing.py").replace("// 100\n", "/ 100\n")
    service.write({".ai/hive-lsp.toml": "[gate]\nrun_commands = true\n", "parcels/pricing.py": pricing})
    vim.command("cclose")
    vim.edit("parcels/pricing.py")
    vim.command("HiveRunSensors")
    eventually(lambda: listed() == {("W", "[money-is-integer-cents] A quote must be a whole number of cents.")})


def test_learn_asks_why_and_fixes_the_other_places_after_a_preview(vim, service):
    service.write({"parcels/zones.py": "import yaml\n\n\ndef zones(body):\n    return yaml.load(body)\n"})
    service.commit({"parcels/rates.py": "import yaml\n\n\ndef read(text):\n    return yaml.load(text)\n"})
    vim.edit("parcels/rates.py")
    vim.command("%s/yaml.load/yaml.safe_load/")
    vim.command("write | HiveLearn")
    vim.answer("Why?", "It builds any object.")
    vim.choose("Show the other places")
    eventually(lambda: [entry["text"].strip() for entry in vim.session.call("getqflist")] == ["return yaml.load(body)"])
    [lesson] = new_memories(service)
    assert "yaml.safe_load" in lesson and "It builds any object." in lesson

    vim.dismiss()
    vim.command("cclose")
    vim.edit("parcels/zones.py")
    eventually(lambda: vim.lua("return #vim.diagnostic.get(0)"))
    vim.command("5 | HiveFixAll")
    eventually(lambda: "+    return yaml.safe_load(body)" in vim.text)
    vim.choose("Fix them all")
    vim.said("the fixes are in your editor")
    vim.command("buffer parcels/zones.py")
    assert "yaml.safe_load(body)" in vim.text
    vim.command("undo")
    assert vim.text + "\n" == service.read("parcels/zones.py")


def test_set_up_capture_at_the_cursor_block_and_a_refused_commit(vim, service):
    service.commit({"parcels/jobs.py": "import marshal\n\nstate = marshal.load(handle)  # from the queue\n"})
    vim.edit("parcels/jobs.py")
    vim.command("HiveInit")
    vim.said("is set up")
    vim.keys("3G0fl:HiveCapture gotcha<CR>")
    vim.choose("marshal.load($")
    vim.answer("in one line", "Marshal runs code")
    eventually(lambda: "# Marshal runs code" in vim.text)
    vim.command("HiveBlock")
    vim.choose("Block new code only")
    eventually(lambda: "severity: block" in vim.text)

    service.stage({"parcels/cache.py": "import marshal\n\nentries = marshal.load(source)\n"})
    vim.edit("parcels/cache.py")
    assert eventually(lambda: vim.diagnostics("marshal-runs-code"))[0]["severity"] == ERROR
    head = service.git("rev-parse", "HEAD")
    service.git("commit", "-m", "Cache", check=False)
    assert service.git("rev-parse", "HEAD") == head
