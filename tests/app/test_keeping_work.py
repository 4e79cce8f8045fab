"""Stopping, a killed server, a second tab, and folders of the command line."""

import json
import signal
import time

import psutil
import pytest
import samples
from playwright.sync_api import expect

import ladle

K = 60


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    """A file whose fit takes some seconds, and that fit."""
    corpus = ladle.simulate(4000, 2000, 40, length=80).corpus
    words = ["".join(chr(97 + int(digit)) for digit in f"{n:05}") for n in corpus.words]
    texts = (" ".join(words[a:b]) for a, b in zip(corpus.offsets, corpus.offsets[1:], strict=False))
    (path := tmp_path_factory.mktemp("slow") / "slow.csv").write_text("\n".join(["text", *texts]))
    return path, ladle.LDA(K, random_state=0).fit(ladle.Corpus.read(path))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def is_sampling(job):
    assert job["state"] == "running"
    return job["stage"].startswith("Step")


def test_a_stopped_fit_goes_on_to_the_same_model(server, visit, slow):
    page, project = visit(server), server.bring(slow[0])
    page.goto(f"{server.home}/fit?project={project}")
    page.click("#choosing summary")
    page.fill("#k", str(K))
    page.click("#start")
    expect(page.locator("#job-stage")).to_contain_text("Step")
    assert "still busy" in server.post("start", project=project)["problem"]
    page.reload()
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("h1")).to_have_text("This version is not finished")
    path = server.folder / project / "version-1/model.ladle"
    assert not ladle.load(path).model_.run.finished
    page.get_by_role("button", name="Go on").click()
    expect(page.locator("main")).not_to_contain_text("was stopped")
    expect(page.locator("h1")).to_have_text("This version is being made")
    expect(page.locator("h1")).to_have_text(f"{K} topics")
    samples.assert_same_fit(ladle.load(path), slow[1])


@pytest.mark.parametrize("kills_the_fit_too", [False, True])
def test_a_killed_server_loses_nothing(kills_the_fit_too, start_server, visit, slow, tmp_path):
    first = start_server(tmp_path / "projects")
    project, page = first.bring(slow[0]), visit(first)
    page.goto(f"{first.home}/words?project={project}")
    first.start(project, k=K)
    first.wait(project, is_sampling)
    children = psutil.Process(first.process.pid).children(recursive=True)
    assert any(child.cwd() == str(first.folder / project) for child in children)
    for process in [*(children if kills_the_fit_too else ()), first.process]:
        process.kill()
    deadline = time.monotonic() + 60
    while any(map(is_alive, children)):
        time.sleep(0.1)
        assert time.monotonic() < deadline
    path = first.folder / project / "version-1/model.ladle"
    assert path.exists() != kills_the_fit_too
    page.fill("[name=struck]", "typed")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("doesn't answer")
    expect(page.locator("[name=struck]")).to_have_value("typed")

    first.process.wait()
    second = start_server(first.folder, "--port", first.port)
    assert second.port == first.port and len(list(first.folder.glob(".ladle-scratch-*"))) == 1
    page = visit(second)
    page.click(".rows a")
    page.get_by_role("button", name="Go on").click()
    expect(page.locator("h1")).to_have_text(f"{K} topics")
    samples.assert_same_fit(ladle.load(path), slow[1])


def test_ctrl_c_saves_the_fit_and_the_command_line_finishes_it(start_server, slow, tmp_path):
    server = start_server(tmp_path / "projects")
    project = server.bring(slow[0])
    server.start(project, k=K)
    server.wait(project, is_sampling)
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(60) == 130
    assert [path.name for path in server.folder.iterdir()] == [project]
    samples.run("resume", path := server.folder / project / "version-1/model.ladle")
    samples.assert_same_fit(ladle.load(path), slow[1])


def test_two_tabs_keep_each_others_changes(server, visit, table):
    first, project = visit(server), server.bring(table)
    server.fit(project)
    second = first.context.new_page()
    for screen, chips, shown in (
        ("words", "#frequent", "#struck"),
        ("topics", "#droppable", "#changes"),
    ):
        for page in first, second:
            page.goto(f"{server.home}/{screen}?project={project}")
        for number, page in enumerate([first, second], 1):
            page.locator(f"{chips} .chip").nth(3 * number).click()
            expect(page.locator(f"{shown} .chip")).to_have_count(number)
        first.reload()
        expect(first.locator(f"{shown} .chip")).to_have_count(2)


def test_a_folder_of_the_command_line_opens_and_stays_one(start_server, visit, table, tmp_path):
    samples.run("train", table, "-k", 3, "-o", out := tmp_path / "out")
    before = (out / "model.ladle").read_bytes()
    server = start_server(out)
    assert [server.get(screen, project=".")[0].status for screen in ("texts", "words")] == [303] * 2
    page = visit(server)
    page.click(".rows a")
    page.get_by_role("button", name="Split in two").click()
    page.click("#apply")
    expect(page.locator("h1")).to_have_text("4 topics")
    samples.run("refine", out / "model.ladle", "--split", 0, "-o", out / "mine")
    mine = ladle.load(out / "mine/model.ladle")
    samples.assert_same_fit(ladle.load(out / "version-1/model.ladle"), mine)
    assert (out / "model.ladle").read_bytes() == before

    samples.run("topics", out / "mine/model.ladle", "--rename", "1=From outside")
    page.reload()
    page.select_option("#version", "mine")
    expect(page.locator("#topic-table")).to_contain_text("From outside")
    server.fit(".", k=2)
    wanted = ladle.LDA(2, random_state=0).fit(ladle.Corpus.read(table))
    samples.assert_same_fit(ladle.load(out / "version-2/model.ladle"), wanted)

    # Changes that waited for other topics must not be applied to these.
    server.post("change", project=".", version="mine", topic=3, split="")
    assert "Split 3" in server.get("topics", project=".", version="mine")[1]
    samples.run("train", table, "-k", 5, "-o", out / "mine", "--force")
    assert "Split 3" not in server.get("topics", project=".", version="mine")[1]
    page.get_by_role("button", name="Split in two").click()
    expect(page.locator("#problem")).to_contain_text("have been replaced")


def test_a_damaged_record_is_named_and_not_replaced(server, table):
    project = server.bring(table)
    (record := server.folder / project / ".ladle-app.json").write_text("{")
    assert (
        ".ladle-app.json is damaged"
        in server.post("clean", project=project, list="struck", add="oven")["problem"]
    )
    assert record.read_text() == "{"


def test_codes_name_the_first_topics(server, table):
    server.fit(project := server.bring(table), k=4, labels="theme")
    lda = ladle.load(server.folder / project / "version-1/model.ladle")
    assert lda.topics()["name"].tolist()[:3] == sorted(samples.THEMES)
    assert "is a code's" in server.post("change", project=project, topic=0, merge=3)["problem"]
    assert not json.loads((server.folder / project / ".ladle-app.json").read_text())["changes"]


def answer_after_the_job(page, action, server, project):
    def after_the_job(route):
        answer = route.fetch()
        server.wait(project)
        route.fulfill(response=answer)

    page.route(f"**/{action}?*", after_the_job)


def test_a_job_that_ends_before_the_page_looks_still_leads_to_its_result(server, visit, table):
    page, project = visit(server), server.bring(table)
    server.fit(project)
    page.goto(f"{server.home}/fit?project={project}")
    expect(page.locator("#job")).to_contain_text("See the result")
    answer_after_the_job(page, "start", server, project)
    page.click("#start")
    page.wait_for_url("**/topics?*version-2*")


def test_a_quick_job_whose_result_is_on_the_same_page_shows_it(server, visit, tmp_path):
    page, project = visit(server), server.bring(samples.write_table(tmp_path / "texts.csv", 200))
    server.fit(project)
    page.goto(f"{server.home}/time?project={project}")
    page.click("#evolving summary")
    page.fill("[name=periods]", "2000-2004, 2005-2009")
    answer_after_the_job(page, "evolve", server, project)
    page.click("#evolve")
    expect(page.locator("#evolution")).to_be_visible()
