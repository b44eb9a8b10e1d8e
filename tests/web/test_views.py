"""What the page shows agrees with the store and with the command line."""

import re

from browsing import choose_project, expect, follow, overdue_experiment, press, settled, titles
from serving import CURED, READ_TOKEN

from hardwon import Step

NAMES = [first + second for first in "abc" for second in "abcdefghi"]


def cures(names):
    for name in names:
        yield Step("python app.py", f"ModuleNotFoundError: No module named 'lib{name}'", True)
        yield Step(f"pip install lib{name}", "Successfully installed")
        yield Step("python app.py", "ready")


def test_a_fix_marked_wrong_twice_has_one_status(page, served):
    run = served.record("Start the app", CURED)
    (fix,) = served.list(kind="fix")
    page.visit(f"record/{fix.id}")
    for label in ("Marked wrong", "Marked wrong twice"):
        press(page, "Wrong")
        expect(page.locator(".subject .badge").last).to_have_text(label)
    for path in ("search?q=yaml&kind=fix", "fixes?status=retired", "fixes?q=" + fix.error):
        page.visit(path)
        expect(page.locator(".row .badge")).to_have_text(["Marked wrong twice", "Retired"])
    page.visit(f"record/{run.id}")
    expect(page.locator(".verdict")).to_contain_text("Retired")
    page.visit("")
    expect(page.locator(".tile", has_text="Verified fixes").locator("strong")).to_have_text("0")
    expect(page.locator(".row .badge")).to_have_text("No fix")


def test_counts_are_not_cut_at_what_a_record_keeps(page, served):
    for _ in range(8):
        served.record("Start the app", CURED)
    page.visit("fixes")
    expect(page.locator(".row .meta")).to_contain_text("worked in 8 runs")
    expect(page.locator(".row .meta")).not_to_contain_text("5 runs")
    titles(page).click()
    expect(page.get_by_role("heading", name="Proof")).to_contain_text("latest 5 of 8 runs")
    served.record("Install it all", list(cures(NAMES)))
    page.visit("runs")
    expect(page.locator(".row").first).to_contain_text("27 errors")


def test_errors_met_has_remedies_and_turns_its_pages_where_it_stands(page, served):
    run = served.record("Install it all", list(cures(NAMES)))
    page.visit(f"record/{run.id}?step=79")
    errors = page.locator(".card", has_text="Errors met")
    expect(errors.locator(".row").first).to_contain_text("pip install libaa")
    errors.get_by_role("link", name="Next").click()
    expect(errors.locator(".row").first).to_contain_text("pip install libbb")
    settled(page)
    expect(errors.get_by_role("link", name="Next")).to_be_in_viewport()
    errors.locator(".title").first.click()
    expect(page.locator(".wanted")).to_contain_text("libbb")
    expect(errors.locator(".row").first).to_contain_text("libbb")


def test_search_finds_a_command_and_an_id_and_shows_what_it_excludes(page, served):
    command = served.write("To run one test: go test ./x -run TestY")
    other = served.write("TestY takes an hour to run")
    page.visit("search")
    box = page.get_by_role("searchbox")
    box.fill("go test ./x -run TestY")
    expect(titles(page)).to_have_text([command.text, other.text])
    box.fill("go test -run TestY")
    expect(titles(page)).to_have_text([command.text])
    expect(page.locator(".card .banner")).to_contain_text("Excluding records with run")
    follow(page, "Search as typed")
    expect(titles(page)).to_have_text([command.text, other.text])
    elsewhere = served.using(project=f"{served.project}-blog").write("Posts need a summary")
    box.fill(elsewhere.id)
    expect(titles(page)).to_have_text([elsewhere.text])
    expect(page.locator(".row")).to_contain_text(elsewhere.project)


def test_escape_keeps_the_query_and_back_returns_to_the_row(page, served):
    served.write("Parcels need a customs form")
    page.visit("search?q=parcels")
    page.keyboard.press("Escape")
    expect(page.get_by_role("searchbox")).not_to_be_focused()
    expect(page.get_by_role("searchbox")).to_have_value("parcels")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("customs")
    page.evaluate("history.back()")
    expect(titles(page)).to_be_focused()


def test_evidence_in_another_project_says_so(page, served):
    other = served.using(project=f"{served.project}-blog")
    note = served.write("Summaries help", evidence=[other.record("Add summaries").id])
    page.visit(f"record/{note.id}")
    expect(page.locator(".row")).to_contain_text(other.project)
    follow(page, "Add summaries")
    expect(page.locator(".banner")).to_contain_text(f"another project, {other.project}")
    follow(page, "Switch to it")
    expect(page.locator("#project")).to_have_value(other.project)


def test_a_briefing_under_all_projects_says_where_the_hits_are(page, served):
    served.write("Rotating the quokka certificates needs the vault unsealed first")
    latest = served.using(project=f"{served.project}-blog")
    latest.write("Posts need a summary")
    page.visit("briefing?q=rotate the quokka certificates in the vault", project="*")
    expect(page.locator(".banner")).to_contain_text(f"covers only {latest.project}")
    expect(page.locator(".row", has_text=served.project)).to_contain_text("briefs with 1 record")
    follow(page, served.project)
    expect(page.locator("pre.briefing")).to_contain_text("quokka")


def test_the_menu_has_every_project_and_a_change_of_project_starts_lists_anew(page, served):
    for number in range(7):
        served.checkpoint(f"task {number}")
    page.visit("?tasks=2")
    cron = served.using(project=f"{served.project}-cron")
    cron.once("backup", lambda: None)
    follow(page, "Previous")
    follow(page, "Next")
    expect(page.locator("#project option[value=served]")).to_have_count(1)  # it has nothing yet
    choose_project(page, cron.project)
    assert "tasks=" not in page.url


def test_mistyped_addresses_are_understood_or_explained(page, served):
    served.using(project=f"example.com/acme/{served.project}").record("Start the app")
    page.visit("runs/")
    expect(titles(page)).to_have_text(["Start the app"])
    expect(page.locator("#project")).to_have_value(f"example.com/acme/{served.project}")
    page.visit("", project="nope")
    expect(page.locator(".banner")).to_contain_text("no project named nope")
    expect(page.locator("main")).not_to_contain_text("Nothing is remembered")
    for path in ("runs/7", "nope"):
        page.visit(path)
        expect(page.get_by_text("There is no such page")).to_be_visible()


def test_read_only_and_an_empty_skills_view_explain_themselves(page, served):
    served.record("Start the app", CURED, outcome="success")
    page.visit("skills", READ_TOKEN)
    expect(page.locator(".empty")).to_contain_text(re.compile("when 3 runs.*1 of 1 run succeeded"))
    page.get_by_role("button", name="Read-only").click()
    expect(page.get_by_role("dialog")).to_contain_text("sign out and give the token")


def test_figures_and_statuses_are_those_of_the_command_line(page, served, cli):
    for accuracy in (6, 6.5):
        overdue_experiment(served, accuracy=accuracy)
    said = cli("--store", served.store, "--project", served.project, "experiment", "calibration")
    page.visit("experiments")
    expect(page.locator(".figure strong")).to_have_text(re.search(r"mean (.*)/10", said.stdout)[1])
    values = [n / 16 for n in range(-16, 161)] + [0.345, 1.005, 6.35]
    rounded = page.evaluate(
        """async values => {
            const { fixed } = await import("/static/js/format.js");
            return values.map((value) => [1, 2].map((digits) => fixed(value, digits)));
        }""",
        values,
    )
    assert rounded == [[f"{value:.1f}", f"{value:.2f}"] for value in values]
    page.visit("search?q=subjects")
    expect(page.locator(".row .badge")).to_have_text(["Overdue", "Overdue"])


def test_injections_shows_what_was_sent_until_it_is_forgotten(page, served):
    note = served.write("Deploying the billing service needs the payments migration first")
    with served.run("Deploy the billing service after the payments migration") as run:
        sent = run.briefing.text
    served.edit(note.id, content="Something else")
    page.visit("injections")
    expect(page.locator(".card", has_text="Cost").locator(".padded .bars")).to_be_visible()
    latest = page.locator(".card", has_text="Latest")
    latest.get_by_text("The text as it was sent").click()
    expect(latest.locator("pre")).to_be_visible()
    assert latest.locator("pre").text_content() == sent
    expect(latest.locator(".shown")).to_have_text(note.text)
    expect(page.locator("main")).not_to_contain_text("Something else")
    served.forget(note.id)
    page.reload()
    expect(latest).to_contain_text("erased with a record that has been forgotten")
    expect(latest).not_to_contain_text("Deploying")
