from pathlib import Path

import pytest

from hardwon import Step
from hardwon.text.secret_shapes import SHAPES
from hardwon.text.secrets import REDACTED, scrub


@pytest.mark.parametrize("example", [example for _, _, example in SHAPES])
def test_each_pattern_removes_its_example_and_spares_its_surroundings(example):
    secret = max(example.partition("~")[2].split(), key=len)[:7]
    if "hunter2" in example:
        secret = "hunter2"
    elif "PRIVATE" in example:
        secret = "BADANBg" if "MIIE" in example else "b3BlbnN"
    text = f"before\n{example.replace('~', '')}\n. after"
    clean = scrub(text)
    assert secret in text and secret not in clean
    assert clean.startswith("before\n") and clean.endswith(". after") and REDACTED in clean
    assert scrub(clean) == clean


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("DB_PASSWORD=hunter ./run", "DB_PASSWORD=[redacted] ./run"),
        ("export PGPASSWORD='a b c' && psql", "export PGPASSWORD='[redacted]' && psql"),
        ("SMTP_PASS: swordfish", "SMTP_PASS: [redacted]"),
        ("  password: swordfish\n  user: app", "  password: [redacted]\n  user: app"),
        ("host=db password=swordfish port=1", "host=db password=[redacted] port=1"),
        ('{"apiKey": "0123abcd4567"}', '{"apiKey": "[redacted]"}'),
        (r'"{\"password\": \"swordfish\"}"', r'"{\"password\": \"[redacted]\"}"'),
        ("aws_secret_access_key = wJa1r/K7MD+bPx", "aws_secret_access_key = [redacted]"),
        ("GET /v1?access_token=9f8e7d6c5b4a ok", "GET /v1?access_token=[redacted] ok"),
        ("os.environ['API_KEY'] = 'swordfish'", "os.environ['API_KEY'] = '[redacted]'"),
        ("- name: DB_PASSWORD\n  value: swordfish", "- name: DB_PASSWORD\n  value: [redacted]"),
        ("ENV STRIPE_API_KEY 0123abcd4567efgh", "ENV STRIPE_API_KEY [redacted]"),
        ("set aws_secret_access_key wJa1r/K7MD+bPxRfi", "set aws_secret_access_key [redacted]"),
        ("sshpass -p swordfish ssh -p 2222 host", "sshpass -p [redacted] ssh -p 2222 host"),
        ("redis-cli -h db -a swordfish ping", "redis-cli -h db -a [redacted] ping"),
        ("CREATE USER a IDENTIFIED BY 'sword fish'", "CREATE USER a IDENTIFIED BY '[redacted]'"),
        ("curl -H 'Cookie: a=1; sid=swordfish' host", "curl -H 'Cookie: [redacted]' host"),
        ('{"cookie": "sid=swordfish; a=1", "b": 2}', '{"cookie": "[redacted]; a=1", "b": 2}'),
        (r"GET /\r\nCookie: sid=swordfish\r\nHost: a", r"GET /\r\nCookie: [redacted]\r\nHost: a"),
        ("curl -b a=sword -b b=fish host", "curl -b [redacted] -b [redacted] host"),
        ("curl --cookie 'sid=swordfish' host", "curl --cookie '[redacted]' host"),
        ('< set-cookie: id="swordfish"; Path=/app', "< set-cookie: id=[redacted]; Path=/app"),
        ("?sv=2024&sig=Zx8kQ2mV7pLr4tYw%3D&sp=r", "?sv=2024&sig=[redacted]&sp=r"),
        ("/a?X-Amz-Signature=9f8e7d6c5b4a39281706", "/a?X-Amz-Signature=[redacted]"),
        (r"{\"auth\":\"am86c3dvcmRmaXNoMQ==\"}", r"{\"auth\":\"[redacted]\"}"),
        ("echo 'sword fish' | sudo -kS ls", "echo '[redacted]' | sudo -kS ls"),
        ("echo pw|sudo -u app -S ls", "echo [redacted]|sudo -u app -S ls"),
        (r"printf '%s\n' swordfish | sudo -S ls", r"printf '%s\n' [redacted] | sudo -S ls"),
        ('gh secret set A -R a/b -b"sword fish"', 'gh secret set A -R a/b -b"[redacted]"'),
        ("gh secret set A --body=swordfish && ls", "gh secret set A --body=[redacted] && ls"),
        ("git clone https://jo:pass@host/a.git", "git clone https://jo:[redacted]@host/a.git"),
        (
            "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG\nthen it failed",
            "[redacted]\nthen it failed",
        ),
    ],
)
def test_assigned_secrets(text, clean):
    assert scrub(text) == clean


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "max_tokens=4096",
        "token = lexer.next()",
        "token := resolveToken(ctx)",
        "connect(password=self.password, token=token)",
        "def login(password: str) -> None:",
        "DB_PASSWORD=$DB_PASSWORD TOKEN=${TOKEN}",
        "error: bad password: try again later",
        "--- PASS: TestLogin (0.01s)",
        'for name in ("GITHUB_TOKEN", "S3_TOKEN", "other"):',
        "if form['password'] == again and row['token'] != other:",
        "docker login -u jo --password-stdin && mkdir -p build/out",
        "- name: DB_PASSWORD\n  valueFrom:",
        "set GITHUB_TOKEN before running step 2",
        "Cookie: a small file that a site leaves in the browser",
        "def get(cookie: str=None, fortune_cookie: kind=sweet):",
        'curl -H "Cookie: session=$SESSION" -b cookies.txt host',
        'headers = {"Cookie": "session=" + session + ";", "Set-Cookie": f"id={id}"}',
        "kill(pid, sig=signal_number_of_the_child) and ?sig=short",
        '{"auth": "required", "author": "YWRtaW46aHVudGVy"} {"auth": "OAuth2ClientCredentials"}',
        'echo "$PASSWORD" | sudo -S ls; echo 1 | sudo -u app tee -S; echo ls | sudo -s',
        'gh secret set A --body "$VALUE"; gh pr create --body "Set the secret"',
        "password_file=/etc/app/pw",
        "http://localhost:8080/users/@me and git@host:team/app.git",
        "the task-specific-configuration-file-2 and risk-assessment-for-2026-budget",
    ],
)
def test_what_is_no_secret_is_left_alone(text):
    assert scrub(text) == text


def test_json_is_scrubbed_by_name_as_well_as_by_shape():
    value = {"db": [{"password": "swordfish", "max_tokens": 4096}], "token": "end"}
    assert scrub(value) == {"db": [{"password": REDACTED, "max_tokens": 4096}], "token": "end"}


def test_headers_and_logins_in_json_are_scrubbed():
    plain = {"auth": "required", "cookie": "chocolate"}
    assert scrub(plain) == plain
    secret = {"auth": "YWRtaW46aHVudGVy", "Cookie": "sid=swordfish"}
    assert scrub(secret) == dict.fromkeys(secret, REDACTED)


def test_a_checkpoint_keeps_its_place_in_a_listing(memory):
    places = dict.fromkeys(("next_page_token", "NextToken", "continuationToken"), "CAoQAA12345678")
    secrets = dict.fromkeys(("token", "refresh_token", "SYNC_TOKEN", "fb_page_token"), "a1b2c3d4e5")
    memory.checkpoint("crawl", context=places | secrets)
    assert memory.resume("crawl").run.context == places | dict.fromkeys(secrets, REDACTED)


def test_a_link_keeps_its_place_in_a_listing():
    for link in ("?pageToken=CAoQAA123456&access_token={}", "?token={}&page_token=CAoQAA123456"):
        assert "a1b2c3d4e5" not in scrub(link.format("a1b2c3d4e5"))
    link = "https://api.example/items?pageToken=CAoQAA123456&api_key={}&next_token=CAoQBB123456"
    assert scrub(link.format("a1b2c3d4e5")) == link.format(REDACTED)


SECRETS = {
    "sk-" + "ant-api03-Zx8kQ2mV7pLr4tYw9bNc": "Zx8kQ2mV7pLr4tYw9bNc",
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.dBjftJeZ4CVPmB92K": "dBjftJeZ4CVPmB92K",
    "-----BEGIN PRIVATE"
    + " KEY-----\nMIIEvQIBADANBgkq\n-----END PRIVATE KEY-----": "MIIEvQIBADANBgkq",
    "https://jo:qzxwvkjq@host/repo": "qzxwvkjq",
    "DB_PASSWORD=qzxwvkjq": "qzxwvkjq",
}


@pytest.mark.parametrize("secret", SECRETS, ids=SECRETS.values())
def test_no_way_in_leaves_a_secret_in_the_files(file_memory, secret):
    text = f"deploy with {secret} to staging"
    note = file_memory.using(agent=text).write(text, key=text, metadata={text: [text]})
    file_memory.record(text, steps=[Step(text, f"Error: {text}", True), Step(text)], key=text + "!")
    stored = b"".join(path.read_bytes() for path in Path(file_memory.store).parent.iterdir())
    assert b"staging" in stored
    assert SECRETS[secret].lower().encode() not in stored.lower()
    assert file_memory.get(text).id == note.id
    assert note.id in [hit.id for hit in file_memory.search("deploy staging")]


def test_users_add_patterns(memory):
    memory.configure(secret_patterns=[r"ACME-\d{6}", r"pin (?P<secret>\d{4})"])
    assert memory.write("badge ACME-123456, pin 9876").text == "badge [redacted], pin [redacted]"
