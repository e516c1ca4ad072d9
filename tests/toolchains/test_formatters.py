"""Real black, ruff and prettier, at several widths, introduce no finding and break no waiver."""

import sys
from collections import Counter

import pytest

from hive_lsp import check
from support.programs import npm_package, run
from support.project import SOURCE_ROOT

PYTHON = """\
import requests
def warm(session,   retries = 3):
  requests.get(
      'https://shop.example/api/users'
  )
  requests.get('https://shop.example/api/orders', headers={'Accept': 'application/json'}, verify=False)
  requests.get(u'https://shop.example/api/items',
               verify=False)
  if retries: requests.get('https://shop.example/api/again')
  a = requests.get(one); b = requests.get(two)
  return (requests.get(session.url, params={'limit': 0XFF, 'share': .50}).json()['items'][0]['identifier'])
def waived(text):
  x = eval(text, dict(first_name_of_the_customer=1), dict(last_name_of_the_customer=2))  # W
  # W
  y = build_the_whole_report(name_of_the_customer, eval(text), address_of_the_customer, today)
  z = {'name_of_the_customer': eval(text), 'address_of_the_customer': None, 'day': today}  # W
  if eval(text) and name_of_the_customer and address_of_the_customer and today is not None:  # W
    go()
  if eval(text): go()  # W
  if text: eval(text)  # W
  w = eval(
      text
  )  # W
  total = (price_of_the_first_item +  # W
           eval(text) + price_of_the_second_item)
  with open(name_of_the_customer) as first_file, eval(text) as second_file_of_the_customer:  # W
    go()
  assert eval(text), 'the text of the customer has to be true, or nothing is going to be sent'  # W
  return eval(unwaived)
"""
TYPESCRIPT = """\
import { get } from 'shop'
export function warm(session) {
    get('https://shop.example/api/users',
        {retries: 3})
    get('https://shop.example/api/orders', {'verify': false}).then(r => r.json()).then(j => j.items).catch(e => 0)
    if (session) get('https://shop.example/api/again')
    for (const a of b) { get(a); get(a.next) }
}
export const api = { load(id) { return get(`/items/${id}`, {share: 1.50}) }, all: () => get('/items') }
export function waived(text) {
    const x = eval(text, {firstNameOfTheCustomer: 1}, {lastNameOfTheCustomer: 2}, addressOfTheCustomer) // W
    // W
    const y = buildTheWholeReport(nameOfTheCustomer, eval(text), addressOfTheCustomer, today, tomorrow)
    const z = {nameOfTheCustomer: eval(text), addressOfTheCustomer: null, dayOfTheDelivery: today} // W
    if (eval(text)) { // W
        go()
    }
    if (eval(text) && nameOfTheCustomer && addressOfTheCustomer && dayOfTheDelivery !== undefined) { // W
        go()
    }
    if (eval(text)) goAndTellTheCustomer(nameOfTheCustomer, addressOfTheCustomer, dayOfTheDelivery) // W
    if (text) { eval(text) } // W
    setTimeout(() => { eval(text) }, 100) // W
    eval(text).filter(item => item.isInStock).map(item => item.price).reduce((a, b) => a + b, 0) // W
    // W
    const choice = nameOfTheCustomer.startsWith('Doctor') ? eval(text) : addressOfTheCustomer.toString()
    return eval(unwaived)
}
"""


@pytest.fixture(scope="module")
def prettier(tmp_path_factory):
    return npm_package("prettier@3.10.3", tmp_path_factory.mktemp("prettier")) / "bin/prettier.cjs"


def states(report, lesson):
    return Counter(finding.state for finding in report.findings if finding.memory == lesson)


@pytest.mark.parametrize("width", [40, 88, 160])
@pytest.mark.parametrize("formatter", ["black", "ruff", "prettier"])
def test_formatting_changes_no_verdict(project, request, formatter, width):
    project.lesson("call", "requests.get($$$A)" if formatter != "prettier" else "get($$$A)", kind="ast")
    project.lesson("any-call", "$F($$$A)", kind="ast")
    project.lesson("text", r"\bget\(")
    project.lesson("url", "https://")
    project.lesson("no-eval", r"\beval\(")
    project.lesson("no-eval-node", "eval($$$A)", kind="ast")
    sample, text = ("a.ts", TYPESCRIPT) if formatter == "prettier" else ("a.py", PYTHON)
    # This project's own code stands in for code that was not written for the test.
    others = (SOURCE_ROOT / ("clients/vscode/src" if formatter == "prettier" else "server/hive_lsp/repo")).iterdir()
    files = {file.name: file.read_bytes() for file in others if file.suffix == sample[1:]}
    project.commit({**files, sample: text.replace(" W\n", " hive-ignore[no-eval, no-eval-node]: ours\n")})

    if formatter == "prettier":
        run(project.root, "node", request.getfixturevalue("prettier"), "--write", f"--print-width={width}", "*.ts")
    else:
        command = ["ruff", "format", "--no-cache"] if formatter == "ruff" else ["black"]
        run(project.root, sys.executable, "-m", *command, f"--line-length={width}", sample, *files)
    assert sample in project.git("diff", "--name-only")
    report = check(project.root)
    assert not report.problems and [(f.path, f.memory, f.source) for f in report.findings if f.refuses] == []
    # The waivers hold on their own too, with no history to go by.
    waivers = text.count(" W\n")
    for lesson in ("no-eval", "no-eval-node"):
        assert states(report, lesson) == {"waived": waivers, "existing": 1}
        assert states(check(project.root, [sample], all_files=True), lesson) == {"waived": waivers, "introduced": 1}
