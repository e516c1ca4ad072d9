"""`stats --html` in real Chromium."""

import shutil

from playwright.sync_api import expect, sync_playwright

HOSTILE = "<img src=x onerror=alert(1)></li><script>document.title='ran'</script>"


def test_the_page_shows_charts_waivers_and_gaps_and_fetches_nothing(service):
    service.lesson("no-eval", r"eval\(", paths=["parcels"], front={"title": HOSTILE})
    service.commit({"parcels/a.py": "eval(a)\n" * 4, "billing/invoice.py": "total = 0\n"})
    waived = "".join(f"eval(a)  # hive-ignore[no-eval]: {reason}\n" for reason in (HOSTILE, *"bcde"))
    service.commit({"parcels/a.py": "eval(a)\n" + waived})
    assert service.run("stats", "--html", "page.html").returncode == 0

    with sync_playwright() as playwright:
        offline = ["--disable-gpu", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((service.root / "page.html").as_uri())

        card = page.locator("article", has_text="no-eval")
        expect(card.locator("h3")).to_have_text(HOSTILE)
        expect(card).to_contain_text("1 existing finding · 5 waivers · 0 refusals")
        expect(card.get_by_text("often waived")).to_be_visible()
        expect(card.locator("li").first).to_have_text(f"{HOSTILE} parcels/a.py:2")
        expect(card.locator("li").last).to_be_hidden()
        card.locator("summary").click()
        expect(card.locator("li").last).to_be_visible()

        chart = card.get_by_role("img", name="Existing findings over time: 0, 4, 1, 1")
        line, frame = chart.locator("path").bounding_box(), chart.bounding_box()
        assert line["width"] > frame["width"] / 2 and line["height"] > frame["height"] / 3
        expect(page.get_by_role("row", name="billing 1")).to_be_visible()

        page.set_viewport_size({"width": 360, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.title() == "Lessons of parcels" and len(requests) == 1 and complaints == []
