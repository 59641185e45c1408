"""An empty cache, and a model hub that does not answer. The jobs that wait for it stand still to be looked at."""

import socket

from playwright.sync_api import expect

from benchmarks.live_app import choose, go_to, serving, upload


def test_a_worked_example_shows_at_once_and_jobs_queue_stop_and_go_on_from_any_page(visit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_ETAG_TIMEOUT": "3600",
            "KPE_HOME": str(tmp_path),
            "KPE_MODELS": "",
            "no_proxy": "127.0.0.1",
        }
        with serving(environment=environment) as server:
            page = visit(at=server, wait=False)
            main, jobs = page.get_by_test_id("stMain"), page.locator(".st-key-jobs")
            expect(main.get_by_text("e5-small-v2 (127 MB)")).to_be_visible()
            expect(main.get_by_text("a preview by PositionRank")).to_be_visible()
            expect(main.get_by_role("region", name="Preview", exact=True).get_by_role("button")).to_have_count(10)
            main.get_by_role("button", name="Cancel").click()
            main.get_by_role("button", name="Dismiss").click()
            expect(main.get_by_role("button", name="Download it")).to_be_visible()

            page.get_by_role("radio", name="Upload").click()
            upload(page, ("a.txt", b"Coral reefs."), ("b.txt", b"Heat pumps."))
            page.get_by_role("button", name="Extract", exact=True).click()
            choose(page, "Method", "PositionRank")
            page.get_by_role("button", name="Extract", exact=True).click()
            expect(main.get_by_text("waiting in the queue")).to_be_visible()

            go_to(page, "Train")
            expect(jobs.get_by_role("progressbar")).to_have_count(2)
            jobs.get_by_role("button", name="Cancel").first.click()
            expect(jobs.get_by_role("link", name="Done: Extracting from a.txt, b.txt")).to_be_visible()
            hub.close()
            jobs.get_by_role("button", name="Resume").click()
            expect(jobs.get_by_text("a.txt, b.txt: failed")).to_be_visible()
            jobs.get_by_role("link", name="Done").click()
            expect(page.get_by_role("heading", name="a.txt, b.txt: 2 documents by PositionRank")).to_be_visible()
            error = page.get_by_test_id("stAlertContentError")
            expect(error).to_contain_text("Could not download the encoder")
            expect(error).to_contain_text("KPE_MODELS")
