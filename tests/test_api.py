import subprocess
import sys


def test_no_trainer_is_imported_before_it_is_called():
    code = "import sys, wordfield as wf; wf.train, wf.train_classifier, wf.train_language_model; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "wordfield.api" in modules
    assert [name for name in modules if name.endswith((".run", ".model")) and name.startswith("wordfield")] == []
