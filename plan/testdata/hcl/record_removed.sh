#!/bin/bash
# Records what the OpenStack provider plans when the arguments in removed/ are taken out.
# Needs tofu, jq and the environment of the OpenStack lab, loaded with the scenario cluster-short.
set -euo pipefail
cd "$(dirname "$0")"
recorded=$PWD/recorded
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp removed/main.tf "$scratch"
cd "$scratch"

TF_VAR_image_id=$(/usr/bin/openstack image show debian -f value -c id)
export TF_VAR_image_id
tofu init >&2
tofu apply -auto-approve -var removed=false >&2
jq -c 'del(.resources[].instances[].private)' terraform.tfstate >"$recorded/removed.tfstate"
tofu plan -out=tfplan -var removed=true >&2
tofu show -json tfplan |
  jq -c '{format_version, variables, resource_changes: (.resource_changes | map(.change |= {actions}))}' \
    >"$recorded/removed.plan.json"
