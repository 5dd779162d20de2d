"""`cmake --install`."""

import json

from support.lab import ROOT, run


def test_the_installed_program_plans_an_installed_example(tmp_path):
    run("cmake", "--install", ROOT / "build", "--prefix", tmp_path)
    shared = tmp_path / "share" / "wattshed"
    done = run(tmp_path / "bin" / "wattshed", "plan", "-f", shared / "examples" / "paper-1.yaml", "-o", "json")
    assert json.loads(done.stdout)["watts"] == 198
    assert (shared / "openapi.yaml").is_file()
    assert (shared / "examples" / "prometheus" / "prometheus.yml").is_file()
