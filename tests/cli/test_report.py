import shlex
import shutil

from conftest import run, select, text_of
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait


def test_the_report_works_offline_in_a_browser(skidpad, tmp_path, own_dave2, open_page):
    model = own_dave2.rename(tmp_path / "<img src=x onerror=alert(1)> 'é.onnx")
    own_dave2.with_suffix(".toml").rename(model.with_suffix(".toml"))
    flags = ("--budget", 40, "--speed-limit", 45, "--no-billboards", "--out", "my <b>run", "--json")
    summary = skidpad("test", model, *flags, expect=1).line
    alone = shutil.copy(tmp_path / summary["report"], tmp_path / "alone.html")

    page = open_page(alone)
    assert f"FAIL {model.name} fails" in " ".join(text_of(select(page, "#verdict")[0]).split())
    assert len(select(page, ".failure")) == summary["distinct_failures"]
    counts = select(select(page, ".map")[0], ".count")
    assert sum(int(text_of(count)) for count in counts) == summary["failures"]

    failure = select(page, ".failure")[0]
    (slider,) = select(failure, "input[type=range]")
    last = slider.get_attribute("max")

    def moment():
        (frame,) = (image for image in select(failure, ".screen img") if image.is_displayed())
        width = "const [image] = arguments; return image.decode().then(() => image.naturalWidth)"
        assert page.execute_script(width, frame) == 240
        return (
            frame.get_attribute("src"),
            text_of(select(failure, "output")[0]),
            select(failure, ".car")[0].get_dom_attribute("transform"),
            select(failure, ".cursor")[-1].get_dom_attribute("transform"),
        )

    page.execute_script("arguments[0].scrollIntoView()", failure)
    at_end = moment()
    slider.send_keys(Keys.HOME)
    assert all(now != before for now, before in zip(moment(), at_end, strict=True))
    slider.click()
    assert 0 < int(slider.get_property("value")) < int(last)
    failure.find_element("xpath", ".//button[.='Play']").click()
    WebDriverWait(page, 30).until(lambda _: slider.get_property("value") == last)
    assert moment() == at_end

    command = shlex.split(text_of(select(failure, "code")[0]))
    assert len(select(page, ".shrunk")) == summary["distinct_failures"]
    shrunk = shlex.split(text_of(select(failure, ".shrunk code")[0]))
    assert page.execute_script("return performance.getEntriesByType('resource')") == []
    assert select(page, "[src]:not([src^='data:']), link[href]:not([href^='data:'])") == []
    assert run(*command[1:], "--json", expect=0).line["matches"]
    assert run(*shrunk[1:], "--json", expect=0).line["outcome"] == "FAIL"
