#!/bin/bash
# Records what OpenTofu makes of these folders. Needs tofu and jq, and no provider.
# recorded/NAME.plan.json is the plan, and NAME.tfstate the state that the tests start from.
set -euo pipefail
cd "$(dirname "$0")"
recorded=$PWD/recorded
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r language state "$scratch"
mkdir -p "$recorded"

plan() {
  tofu init >&2
  tofu plan -out=tfplan >&2
  tofu show -json tfplan | jq -c '.planned_values = {} | del(.timestamp)' >"$recorded/$1.plan.json"
}

cd "$scratch/language"
plan language
tofu apply tfplan >&2
jq -c . terraform.tfstate >"$recorded/language.tfstate"
tofu show -json >"$recorded/language.shown.json"

cd "$scratch/state/before"
tofu init >&2
tofu apply -auto-approve >&2
tofu taint terraform_data.tainted >&2
jq -c . terraform.tfstate | tee "$recorded/state.tfstate" >../terraform.tfstate
cd ..
plan state
