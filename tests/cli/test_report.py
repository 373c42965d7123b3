import shlex
import shutil

from conftest import run
from playwright.sync_api import expect, sync_playwright


def test_the_report_works_offline_in_chromium(skidpad, tmp_path, own_dave2):
    model = own_dave2.rename(tmp_path / "<img src=x onerror=alert(1)> 'é.onnx")
    own_dave2.with_suffix(".toml").rename(model.with_suffix(".toml"))
    flags = ("--budget", 40, "--speed-limit", 45, "--no-billboards", "--out", "my <b>run", "--json")
    summary = skidpad("test", model, *flags, expect=1).line
    alone = shutil.copy(tmp_path / summary["report"], tmp_path / "alone.html")

    with sync_playwright() as playwright:
        system = shutil.which("chromium") or shutil.which("chromium-browser")
        page = playwright.chromium.launch(executable_path=system).new_page(offline=True)
        problems, requests = [], []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(alone.as_uri())

        expect(page.locator("#verdict")).to_contain_text(f"FAIL {model.name} has")
        expect(page.locator(".failure")).to_have_count(summary["distinct_failures"])
        counts = page.locator(".map").first.locator(".count").all_text_contents()
        assert sum(map(int, counts)) == summary["failures"]

        failure = page.locator(".failure").first
        slider = failure.get_by_role("slider")

        def moment():
            frame = failure.locator(".screen img:visible")
            frame.scroll_into_view_if_needed()
            assert frame.evaluate("image => image.decode().then(() => image.naturalWidth)") == 240
            return (
                frame.get_attribute("src"),
                failure.locator("output").text_content(),
                failure.locator(".car").first.get_attribute("transform"),
                failure.locator(".cursor").last.get_attribute("transform"),
            )

        at_end = moment()
        slider.press("Home")
        assert all(now != before for now, before in zip(moment(), at_end, strict=True))
        slider.click()
        assert 0 < int(slider.input_value()) < int(slider.get_attribute("max"))
        failure.get_by_role("button", name="Play").click()
        expect(slider).to_have_value(slider.get_attribute("max"), timeout=30_000)
        assert moment() == at_end

        command = shlex.split(failure.locator("code").first.text_content())
        expect(page.locator(".shrunk")).to_have_count(summary["distinct_failures"])
        shrunk = shlex.split(failure.locator(".shrunk code").text_content())
        assert problems == []
        assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
    assert run(*command[1:], "--json", expect=0).line["matches"]
    assert run(*shrunk[1:], "--json", expect=0).line["outcome"] == "FAIL"
