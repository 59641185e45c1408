"""A seeded random walk over the Extract page, checked after every action against a simple model of the workspace.

``KPE_TEST_STEPS=200`` takes the long walk.
"""

import os
import random
import re

from playwright.sync_api import expect

from benchmarks.live_app import choose, paste, settle, upload
from kpe_core.storage.files import data_dir
from kpe_core.workspace import labels, library
from kpe_core.workspace.store import Workspace

STEPS = int(os.environ.get("KPE_TEST_STEPS", "24"))
NOUNS = "coral pumps plums glaciers turbines enzymes tariffs sonnets comets violins bridges orchids".split()  # noqa: SIM905


class Walk:
    """The model: each item's content by its name, the rejected phrases of each text, and what can be restored."""

    def __init__(self, page):
        self.page, self.random = page, random.Random(0)
        self.contents, self.rejected, self.deleted = {}, {}, []
        self.count = 0
        self.box = page.get_by_role("textbox", name="Document")
        self.dialog = page.get_by_role("dialog", name="Your workspace")

    def new_text(self):
        self.count += 1
        return "Note {} is about {}, {} and {}.".format(self.count, *self.random.sample(NOUNS, 3))

    def source(self, name):
        if not (switch := self.page.get_by_role("radio", name=name)).is_checked():
            switch.click()
            settle(self.page)

    def paste(self):
        self.source("Paste")
        paste(self.page, text := self.new_text())
        self.contents[text] = text

    def upload(self):
        self.source("Upload")
        content = f"id,text\n1,{self.new_text().replace(',', '')}\n2,Heat pumps.\n"
        upload(self.page, (f"table{self.count}.csv", content.encode()))
        self.contents[f"table{self.count}.csv"] = content

    def correct(self):
        self.source("Paste")
        text = self.box.input_value()
        button = self.random.choice(self.page.get_by_role("checkbox", name="Reject").all())
        phrase = button.get_attribute("aria-label").removeprefix("Reject ")
        rejected = self.rejected.setdefault(text, set())
        assert button.is_checked() == (phrase in rejected)
        button.click()
        rejected ^= {phrase}
        expect(self.page.get_by_role("checkbox", name=f"Reject {phrase}", exact=True)).to_be_checked(
            checked=phrase in rejected
        )

    def manage(self):
        name = self.random.choice(sorted(self.contents))
        self.page.get_by_role("button", name="Your workspace").click()
        choose(self.page, "Document or collection", f"{name} ·", exact=False)
        return name

    def close(self):
        settle(self.page)
        self.dialog.get_by_role("button", name="Close", exact=True).click()
        expect(self.dialog).to_be_hidden()

    def rename(self):
        if self.contents:
            name = self.manage()
            self.count += 1
            self.dialog.get_by_role("textbox", name="Its name").fill(new := f"Name {self.count}")
            self.dialog.get_by_role("button", name="Rename").click()
            expect(self.dialog.get_by_role("combobox")).to_have_value(re.compile(new))
            self.contents[new] = self.contents.pop(name)
            self.close()

    def delete(self):
        if self.contents:
            name = self.manage()
            self.dialog.get_by_role("button", name="Delete").first.click()
            self.page.get_by_role("button", name="Delete it", exact=True).click()
            self.deleted.append((name, self.contents.pop(name)))
            expect(self.dialog.get_by_role("button", name="Restore")).to_have_count(len(self.deleted))
            self.close()

    def restore(self):
        if self.deleted:
            self.page.get_by_role("button", name="Your workspace").click()
            self.dialog.get_by_role("button", name="Restore").first.click()
            self.contents.update([self.deleted.pop()])
            expect(self.dialog.get_by_role("button", name="Restore")).to_have_count(len(self.deleted))
            self.close()

    def reload(self):
        self.page.reload()
        self.page.get_by_role("radio", name="Paste").wait_for()

    def back(self):
        if self.page.evaluate("navigation.canGoBack"):
            self.page.go_back()
            self.page.get_by_role("radio", name="Paste").wait_for()


def stored(workspace):
    contents = {
        item.name: library.stored_document(workspace, item.files[0]).text
        if item.kind == "document"
        else workspace.file(item.files[0]).decode()
        for item in library.recent(workspace)
    }
    return contents, {
        document.full_text: set(corrections.rejected) for document, corrections in labels.corrected(workspace)
    }


def test_nothing_is_lost_that_the_user_did_not_delete(visit):
    page = visit("?method=tfidf")
    walk, workspace = Walk(page), Workspace(data_dir() / "workspace")
    actions = [walk.paste, walk.upload, walk.correct, walk.rename, walk.delete, walk.restore, walk.reload, walk.back]
    for step in range(STEPS):
        if step % len(actions) == 0:
            walk.random.shuffle(actions)
        (action := actions[step % len(actions)])()
        settle(page)
        expected = (walk.contents, {text: phrases for text, phrases in walk.rejected.items() if phrases})
        assert stored(workspace) == expected, f"step {step}: {action.__name__}"
        assert not page.get_by_test_id("stException").count(), f"step {step}: {action.__name__}"
