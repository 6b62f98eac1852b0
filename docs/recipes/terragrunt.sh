#!/bin/sh
# Plans every unit, then checks them as applies that share one cloud.
# Arguments go to tffit.
set -eu

# The folder starts empty, since the plan of a unit that has gone would still
# count. It is private and is removed, since plan JSON holds secrets.
plans=.tffit-plans
rm -rf "$plans"
mkdir -m 700 "$plans"
trap 'rm -rf "$plans"' EXIT

terragrunt run --all --non-interactive --out-dir "$PWD/$plans" --json-out-dir "$PWD/$plans" -- plan
tffit check "$plans" "$@"
