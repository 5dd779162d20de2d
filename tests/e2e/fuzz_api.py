"""For `make fuzz-api`; the name keeps it out of the suite."""

import subprocess

import pytest

from support.controller import Controller
from support.manifests import SPARE, fleet, job, node

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Made-up names mostly end in a 404.
REAL_NAMES = """
[parameters]
"path.name" = "ads"

[[operations]]
include-name = ["DELETE /v1/jobs/{name}", "PUT /v1/fleet"]
enabled = false
"""


@pytest.mark.parametrize("config", ["", REAL_NAMES], ids=["made-up-names", "real-names"])
def test_no_request_crashes_the_controller_or_gets_an_answer_that_is_not_documented(lab, config):
    controller = Controller(lab, "--log-level", "error", manifests=[fleet(node("ads"), SPARE), job("ads")])
    done = subprocess.run(["schemathesis", "--config-file", lab.write("schemathesis.toml", config), "run",
                           f"{controller.url}/openapi.json", "--checks", CHECKS, "--max-examples", "200",
                           "--continue-on-failure"], cwd=lab.folder)
    assert done.returncode == 0
    assert controller.answers("/readyz") and controller.log() == []
