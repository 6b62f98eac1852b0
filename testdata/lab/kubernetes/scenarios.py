"""Loads, records and judges the Kubernetes scenarios. Run it through ./lab."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from cluster import RUN, Cluster, Object
from observe import observe, outcome

HERE = Path(__file__).resolve().parent
SCENARIOS = Path(os.environ.get("LAB_SCENARIOS", HERE / "scenarios"))
EXIT_CODES = {"pass": 0, "risk": 3, "fail": 3, "incomplete": 4}


def run(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def apply(manifest: Path) -> None:
    run("kubectl", "--kubeconfig", os.environ["KUBE_CONFIG_PATH"], "apply", "--server-side",
        "--force-conflicts", "-f", manifest)


def load(scenario: Path) -> Cluster:
    """Start an empty control plane and give it the scenario's existing state."""
    run(HERE / "lab", "down")
    run(HERE / "lab", "up")
    apply(scenario / "cluster.yaml")
    cluster = Cluster()
    cluster.settle(quiet=2)
    return cluster


def record_plan(scenario: Path, imports: dict[str, str]) -> Object:
    """Write plan.json, then apply that plan to a cluster of its own."""
    cluster = load(scenario)
    work = shutil.copytree(scenario, RUN / "tofu", copy_function=shutil.copyfile)
    work.chmod(0o700)
    run("tofu", "init", cwd=work)
    for address, identifier in imports.items():
        run("tofu", "import", address, identifier, cwd=work)
    run("tofu", "plan", "-out=plan", cwd=work)
    write_json(scenario / "plan.json", json.loads(run("tofu", "show", "-json", "plan", cwd=work)))
    log = work / "apply.log"
    with log.open("w") as output:
        tofu = subprocess.Popen(["tofu", "apply", "-no-color", "plan"], cwd=work,
                                stdout=output, stderr=output)
        try:
            cluster.settle(quiet=3, busy=lambda: tofu.poll() is None)
        finally:
            tofu.kill()
    errors = re.findall(r"^Error: (.*)", log.read_text(), re.MULTILINE)
    return {"exit_code": tofu.returncode, "errors": errors, **outcome(observe(cluster))}


def record(scenario: Path) -> bool:
    intent = yaml.safe_load((scenario / "scenario.yaml").read_text())
    cluster = load(scenario)
    if outcome(observe(cluster))["failing"]:
        return report(scenario.name, "the cluster is unhealthy before the workload")
    apply(scenario / "workload.yaml")
    cluster.settle(quiet=4)
    observed = observe(cluster)
    result = outcome(observed)
    truth = {
        "summary": intent["summary"],
        **result,
        "rule": intent.get("rule"),
        "also_accept": intent.get("also_accept", []),
        "basis": "observed+inferred" if "inferred" in intent else "observed",
        "inferred": intent.get("inferred"),
        "kubernetes": cluster.call("GET", "/version")["gitVersion"],
        "observed": observed,
    }
    if (result["verdict"] == "fail") != ("rule" in intent):
        return report(scenario.name, f"unintended outcome: {json.dumps(observed)}")
    if (scenario / "main.tf").exists():
        truth["tofu_apply"] = applied = record_plan(scenario, intent.get("imports", {}))
        if applied["failing"] != result["failing"]:
            return report(scenario.name, f"main.tf and workload.yaml disagree: {applied}")
    write_json(scenario / "truth.json", truth)
    return report(scenario.name, None)


def judge(scenario: Path, checker: str, capture: bool) -> list[bool]:
    truth = json.loads((scenario / "truth.json").read_text())
    load(scenario)
    inputs = [p for p in (scenario / "workload.yaml", scenario / "plan.json") if p.exists()]
    if capture:
        command: list[str | Path] = [checker, "snapshot", *inputs, "-o", scenario / "snapshot.json"]
        subprocess.run(command, env=reader_env(), check=True, timeout=60)
    return [report(f"{scenario.name}/{p.name}", disagreement(checker, p, truth)) for p in inputs]


def reader_env() -> dict[str, str]:
    """The read-only identity, and no login with which to look for the volumes' made-up disks."""
    logins = ("AWS_", "GOOGLE_", "GCLOUD_", "CLOUDSDK_", "OS_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(logins)}
    return {**kept, "KUBE_CONFIG_PATH": os.environ["KUBECONFIG"], "HOME": str(RUN),
            "AWS_EC2_METADATA_DISABLED": "true"}


def disagreement(checker: str, path: Path, truth: Object) -> str | None:
    try:
        done = subprocess.run([checker, "check", path, "--format", "json"], env=reader_env(),
                              stdout=subprocess.PIPE, timeout=60)
        answer = json.loads(done.stdout)
        verdict = answer["verdict"]
        rules = {f["rule"] for f in answer.get("findings") or [] if f["severity"] != "note"}
    except (OSError, subprocess.TimeoutExpired, ValueError, KeyError, TypeError) as error:
        return f"no usable answer: {error!r}"
    if verdict not in [truth["verdict"], *truth["also_accept"]]:
        return f"verdict {verdict}, expected {truth['verdict']}"
    if done.returncode != EXIT_CODES[verdict]:
        return f"exit code {done.returncode} with verdict {verdict}"
    if truth["rule"] and truth["rule"] not in rules:
        return f"rules {sorted(rules)}, expected {truth['rule']}"
    return None


def report(name: str, problem: str | None) -> bool:
    print(f"FAIL {name}: {problem}" if problem else f"ok   {name}", flush=True)
    return problem is None


def write_json(path: Path, value: Object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="lab")
    parser.add_argument("command", choices=["load", "record", "judge"])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--checker", metavar="BIN")
    parser.add_argument("--capture", action="store_true", help="judge also rewrites snapshot.json")
    args = parser.parse_intermixed_args()
    known = sorted(p.name for p in SCENARIOS.iterdir())
    if unknown := set(args.names) - set(known):
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
    chosen = [SCENARIOS / name for name in args.names or known]
    if args.command == "load":
        if len(args.names) != 1:
            parser.error("load takes one scenario")
        load(chosen[0])
        return 0
    if args.command == "record":
        results = [record(scenario) for scenario in chosen]
    elif args.checker:
        results = [ok for scenario in chosen for ok in judge(scenario, args.checker, args.capture)]
    else:
        parser.error("judge needs --checker")
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
