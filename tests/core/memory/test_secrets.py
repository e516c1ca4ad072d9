"""No memory stores a secret, and ordinary code and prose are left as they are."""

import pytest

from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.secrets import redact, without_secrets
from hive_lsp.features.lessons.save import create_memory, draft, edit_memory
from hive_lsp.repo.git import find_repo

MADE_UP = "k9Zq2Lw7Rt4Vx1Bn8Mc3"


@pytest.mark.parametrize(
    "text",
    [
        'PASSWORD = "«hunter2xyz»"',
        "db_password: str = '«letmein»'",
        'var apiKey string = "«a1b2c3d4e5»"',
        '{"client_secret": "«a1b2c3d4e5»"}',
        'config["SECRET_KEY"] = "«not-so-very-secret»"',
        'connect(host, passwd="«open sesame»")',
        'if (pwd === "«letmein»") {',
        'os.getenv("DB_PASSWORD", "«letmein»")',
        'process.env.API_TOKEN || "«a1b2c3d4e5»"',
        'source.setPassword("«letmein»");',
        'requests.get(url, auth=("bob", "«letmein»"))',
        "ENV DB_PASS=«letmein»",
        "mysql --password «l3tmein» shop",
        "  password: «letmein»",
        "db.password = «l3tm!in»",
        "postgres://shop:«letmein»@db/shop",
        "Server=db;Password=«letmein»;",
        "curl -u bob:«letmein» host",
        f"Authorization: Bearer «{MADE_UP}»",
        f"-----BEGIN RSA PRIVATE KEY-----\n«{MADE_UP}\n{MADE_UP}»\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_is_known_by_its_place(text):
    before, _, rest = text.partition("«")
    assert redact(text.replace("«", "").replace("»", "")) == f"{before}REDACTED{rest.partition('»')[2]}"


@pytest.mark.parametrize("prefix", ["ghp_", "glpat-", "sk_live_", "xoxb-"])
def test_a_token_keeps_its_form(prefix):
    masked = f"use({prefix}{'X' * len(MADE_UP)})"
    assert redact(f"use({prefix}{MADE_UP})") == masked == redact(masked)


@pytest.mark.parametrize(
    "text",
    [
        'password = os.environ["DB_PASSWORD"]',
        "connect(password=password, token=token)",
        "password = settings.db_password",
        "    password: str",
        'password = "${DB_PASSWORD}"',
        "PASSWORD=$DB_PASSWORD",
        'getpass("Password: ")',
        'fields = ("password", "email")',
        'token = "comma"',
        '<input type="password" name="login">',
        "Never log a password: it ends up in the archive.",
        "Send the token: `Authorization` carries it.",
        "https://example.test:8080/a@b",
        "Use Basic authentication.",
        "the commit 1432d9b6c1432d9b6c1432d9b6c1432d9b6c1432",
    ],
)
def test_other_text_stays(text):
    assert redact(text) == text


def test_a_secret_found_in_one_field_leaves_all_of_them():
    sensor = Sensor(pattern=r"hunter2\.xyz", examples_bad=('PASSWORD = "hunter2.xyz"',))
    clean = without_secrets(draft("Avoid hunter2.xyz", body="It was hunter2.xyz.", sensor=sensor))
    assert (clean.title, clean.sensor) == ("Avoid REDACTED", None)
    assert "hunter2" not in clean.body and "spelt out a secret" in clean.body


def test_a_lesson_against_secrets_keeps_its_sensor():
    sensor = Sensor(pattern=r'password\s*=\s*"[^"]+"', examples_bad=('password = "hunter2xyz"',))
    clean = without_secrets(draft("No passwords in code", sensor=sensor))
    assert clean.sensor == sensor._replace(examples_bad=('password = "REDACTED"',))


def test_saving_and_editing_store_none_except_in_private_text(project):
    repo = find_repo(project.root)
    saved = create_memory(repo, draft('Not password="first1x"', body='<private>pwd = "kept2x"</private>'))
    assert "first1x" not in saved.path + project.read(saved.path) and "kept2x" in project.read(saved.path)
    edit_memory(repo, saved.path, {}, '# Title\n\npassword = "third3x"')
    assert "third3x" not in project.read(saved.path)
