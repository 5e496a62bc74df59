"""The commands in the Dockerfile, the Compose file and the Kubernetes manifests, run without a container."""

import json
import os
import re

import grpc
import yaml

from tests.support.modules import ADD_ZERO
from tests.support.programs import CANON, CANOND, ROOT, free_port, run, running_server
from tests.support.stubs import load

DOCKERFILE = dict(re.findall(r"^([A-Z]+) (.*)", (ROOT / "deploy/container/Dockerfile").read_text(), re.MULTILINE))
PROGRAM, *ENTRY_FLAGS = json.loads(DOCKERFILE["ENTRYPOINT"])
PORT = int(DOCKERFILE["EXPOSE"])


def on_loopback(flags, replacements):
    """The image's command with `flags`, on a free port."""
    text = " ".join([*ENTRY_FLAGS, *flags]).replace(f"0.0.0.0:{PORT}", f"127.0.0.1:{free_port()}")
    text = re.sub(r"0\.0\.0\.0:\d+", "127.0.0.1:0", text)
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    listen, *others = text.split()
    return running_server(*others, listen=listen.removeprefix("--listen="))


def test_the_images_health_check_tells_a_live_server_from_a_dead_one(folder):
    program, *check = json.loads(DOCKERFILE["HEALTHCHECK"].split(" CMD ")[1])
    assert (PROGRAM, program, DOCKERFILE["ENV"]) == (CANOND.name, CANON.name, f"CANON_SERVER=127.0.0.1:{PORT}")
    assert int(DOCKERFILE["USER"]) > 0
    with on_loopback([], {DOCKERFILE["VOLUME"]: folder}) as server:
        environment = os.environ | {"CANON_SERVER": server.address}
        assert run(CANON, *check, env=environment).returncode == 0
    assert run(CANON, *check, env=environment).returncode != 0


def test_the_compose_file_names_what_there_is(postgres):
    folder = ROOT / "deploy/container"
    services = yaml.safe_load((folder / "compose.yaml").read_text())["services"]
    [mount] = services["haproxy"]["volumes"]
    variables = services["haproxy"]["environment"]
    assert set(variables) <= set(re.findall(r"\$\{(\w+)", (folder / mount.split(":")[0]).read_text()))
    for number in (1, 2, 3):
        name, port = variables[f"CANON_REPLICA_{number}"].split(":")
        replica = services[name]
        assert int(port) == PORT and "ports" not in replica
        assert os.path.normpath(folder / replica["build"]["context"] / replica["build"]["dockerfile"]) == (
            str(folder / "Dockerfile"))
    with on_loopback(replica["command"], {"postgresql://canon@postgres/canon": postgres.create_database()}) as server:
        assert server.json("opt", stdin=ADD_ZERO)["runId"]


def test_the_pods_probes_pass_without_a_token_and_fail_while_it_drains(postgres, keys, stubs):
    deployment, service, budget = yaml.safe_load_all((ROOT / "deploy/kubernetes/canond.yaml").read_text())
    pod = deployment["spec"]["template"]
    [container] = pod["spec"]["containers"]
    assert service["spec"]["selector"] == budget["spec"]["selector"]["matchLabels"] == pod["metadata"]["labels"]
    assert container["image"] == run(CANON, "--version").stdout.decode().strip().replace(" ", ":")
    assert pod["spec"]["securityContext"]["runAsUser"] == int(DOCKERFILE["USER"])
    assert {container[f"{kind}Probe"]["grpc"]["port"] for kind in ("startup", "readiness", "liveness")} == {PORT}

    places = {"postgresql://canon@postgres/canon": postgres.create_database(),
              container["volumeMounts"][0]["mountPath"]: keys}
    messages, services = load("health")
    with on_loopback(container["args"], places) as server, grpc.insecure_channel(server.address) as channel:
        token = f"--token-file={keys}/right-token"
        assert server.json("opt", token, stdin=ADD_ZERO)["runId"]
        limits = {name: int(value) for name, value in server.json("status", token)["limits"].items()
                  if name != "defaultDeadline"}
        assert limits["workers"] * limits["maxMemoryBytes"] + limits["maxQueuedBytes"] < (
            int(container["resources"]["limits"]["memory"].removesuffix("Gi")) << 30)

        health = services.HealthStub(channel).Watch(messages.HealthCheckRequest())
        assert next(health).status == messages.HealthCheckResponse.SERVING
        server.process.terminate()
        assert next(health).status == messages.HealthCheckResponse.NOT_SERVING
