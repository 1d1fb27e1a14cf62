"""A ledger that a release wrote opens whole."""

import json
import shutil

from claude_status.work.diff.copies import Copies
from claude_status.work.diff.ledger import Ledger
from support.sandbox import ROOT

STORED = ROOT / "tests/fixtures/stored/changes-1.13.0.json"


def test_the_first_ledger_opens_whole(repo):
    shutil.copy(STORED, repo.home / "ledger.json")
    ledger = Ledger(str(repo.home), str(repo.top), Copies(str(repo.home), str(repo.top)))
    steps = [(step.path, step.is_attributed) for step in ledger.steps]
    assert (steps, len(ledger.spans_of("a"))) == ([("app.py", True), ("made.txt", False)], 2)
    ledger.save()
    assert json.loads((repo.home / "ledger.json").read_text()) == json.loads(STORED.read_text())
