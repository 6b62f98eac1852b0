#!/bin/bash
# Usage: generate.sh [FOLDER...]
# Rewrites FOLDER/tofu.json and FOLDER/terraform.json. Needs both programs, and jq.
# The folders in dynamic/ need the OpenStack lab's environment too.
# A folder's before.hcl is applied first, to give the plan of main.tf a state.
set -euo pipefail
cd "$(dirname "$0")"
export CHECKPOINT_DISABLE=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

plan_json() {
  local engine=$1
  if [[ -f before.hcl ]]; then
    mv main.tf main.hcl
    cp before.hcl main.tf
    "$engine" init >&2
    "$engine" apply -auto-approve >&2
    # This apply is meant to fail, which leaves a tainted and a deposed object.
    "$engine" apply -auto-approve -var broken=true >&2 || true
    mv main.hcl main.tf
  fi
  "$engine" init >&2
  "$engine" plan -out=tfplan >&2
  "$engine" show -json tfplan | jq -c '.planned_values = {} | del(.timestamp)'
}

(($#)) || set -- */ dynamic/*/
for folder; do
  [[ -f $folder/main.tf ]] || continue
  for engine in tofu terraform; do
    cp -r "$folder" "$scratch/$engine"
    (cd "$scratch/$engine" && plan_json "$engine") >"$folder/$engine.json"
    rm -rf "${scratch:?}/$engine"
  done
done
