"""A password works from every place, and appears in no output and no file."""

from urllib.parse import quote

import pytest

PASSWORD = "Kq7x@Zr4w;Vb9m}Jt2n"
PIECES = ["Kq7x", "Zr4w", "Vb9m", "Jt2n"]


def assert_hidden(spile, *results):
    texts = [result.stdout + result.stderr for result in results]
    texts += [path.read_text("latin-1") for path in spile.lake.rglob("*") if path.is_file()]
    assert [text for text in texts if any(piece in text for piece in PIECES)] == []


@pytest.fixture
def role(postgres):
    postgres.fill(1)
    name = postgres.add_role(PASSWORD)
    postgres.execute(f"grant select on t to {name}")
    return name


@pytest.mark.parametrize("place", ["env", "file", "text", "url", "escaped", "query", "url in env"])
def test_a_password_works_and_no_failure_shows_it(spile, postgres, role, place):
    bare, full = postgres.url_for(role, None), postgres.url_for(role, PASSWORD)
    spile.env |= {"SECRET": PASSWORD, "URL": full}
    (spile.folder / "secret").write_text(PASSWORD + "\n")
    connection = {
        "env": {"url": bare, "password": {"env": "SECRET"}},
        "file": {"url": bare, "password": {"file": "secret"}},
        "text": {"url": bare, "password": PASSWORD},
        "url": {"url": full},
        "escaped": {"url": postgres.url_for(role, quote(PASSWORD))},
        "query": {"url": f"{bare}?password={PASSWORD}"},
        "url in env": {"url": {"env": "URL"}},
    }[place]
    spile.configure(connection, t={})
    results = [spile.run(command, "--json") for command in ("check", "activate", "run")]
    for sabotage in (
        f"revoke select on t from {role}",
        "drop table t",
        f"alter role {role} password 'changed'",
    ):
        postgres.execute(sabotage)
        results.append(spile.run("run", "--json", status=1))
    assert spile.container().statuses() == "SEEE"
    assert_hidden(spile, *results, spile.run("history"))


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["copy", "URL", "t", "lake"], 75),
        (["copy", "URL?nonsense=1", "t", "lake"], 2),
        (["copy", "URL?sslmode=nonsense", "t", "lake"], 1),
        (["copy", "t", "URL", "lake"], 2),
        (["copy", "SQLITE", "URL", "lake"], 2),
        (["copy", "SQLITE", "t", "URL"], 2),
        (["copy", "SQLITE", "t", "lake", "URL"], 2),
        (["copy", "SQLITE", "t", "lake", "--source=URL"], 2),
        (["copy", "SQLITE", "t", "lake", "--workers", "URL"], 2),
        (["copy", "SQLITE", "t", "lake", "--max-file-size", "URL"], 2),
        (["run", "-c", "URL"], 2),
        (["URL"], 2),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_url_in_the_wrong_place_is_not_echoed(spile, sqlite, closed_port, words, status):
    sqlite.fill(1)
    url = f"postgresql://extraction_user:{PASSWORD}@127.0.0.1:{closed_port}/db"
    words = [word.replace("URL", url).replace("SQLITE", sqlite.url) for word in words]
    assert_hidden(spile, spile.run(*words, "--json", status=status))


@pytest.mark.parametrize(
    "line",
    [
        f"password: [{PASSWORD}",
        f"password:{PASSWORD}",
        f'password: "{PASSWORD}',
        f"password: *{PASSWORD}",
        f"password: !{PASSWORD}",
        f"pasword: {PASSWORD}",
        "password: {Kq7x: Zr4w}",
    ],
)
def test_a_yaml_mistake_beside_a_password_does_not_quote_it(spile, line):
    spile.write_config(f"connections:\n  db:\n    url: sqlite:x\n    {line}\n")
    assert_hidden(spile, spile.run("check", "--json", status=2))


@pytest.mark.parametrize("secret", [{"env": "ABSENT"}, {"file": "ABSENT"}])
def test_a_missing_secret_is_named(spile, postgres, secret):
    spile.configure({"url": postgres.url, "password": secret}, t={})
    assert "ABSENT" in spile.run("run", status=2).stderr


def test_init_keeps_the_password_out_of_the_config(spile, postgres, role):
    result = spile.run("init", postgres.url_for(role, PASSWORD), "lake")
    config = (spile.folder / "spile.yaml").read_text()
    assert [piece for piece in PIECES if piece in config] == []
    assert "SPILE_SOURCE_PASSWORD" in result.stderr
    assert_hidden(spile, result, spile.run("run", env={"SPILE_SOURCE_PASSWORD": PASSWORD}))
